#include "engine/data/companions.hpp"

#include <algorithm>

#include "engine/base/errors.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/detail/enmap.hpp"
#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/file_kind.hpp"

namespace cagtp::data {

namespace fs = std::filesystem;

std::vector<fs::path> files_read_for(const fs::path& path,
                                     const std::vector<std::string>& declared) {
  if (path.empty()) {
    return {};
  }
  const fs::path data = detail::data_of(path).value_or(path);
  std::vector candidates{data, detail::header_of(path).value_or(path), fs::path{data} += ".aux.xml",
                         fs::path{data} += ".msk"};
  if (detail::lowercase_extension(path) == ".shp") {
    for (const char* part : {".shx", ".dbf", ".prj", ".cpg", ".SHX", ".DBF", ".PRJ", ".CPG"}) {
      candidates.push_back(fs::path{path}.replace_extension(part));
    }
  }
  candidates.push_back(detail::enmap_metadata_of(data).value_or(path));
  // The world file of a.tif is a.tfw, a.tifw or a.wld.
  if (const std::string ending = data.extension(); ending.size() > 2) {
    for (const std::string& world :
         {ending.substr(0, 2) + ending.back() + 'w', ending + 'w', std::string{".wld"}}) {
      candidates.push_back(fs::path{data}.replace_extension(world));
    }
  }
  for (const std::string& ending : declared) {
    candidates.push_back(fs::path{path} += ending);
  }
  std::vector files{path};
  for (const fs::path& each : candidates) {
    if (std::error_code missing;
        fs::is_regular_file(each, missing) && std::ranges::count(files, each) == 0) {
      files.push_back(each);
    }
  }
  return files;
}

std::vector<fs::path> files_listed_for(const fs::path& path,
                                       const std::vector<std::string>& declared) {
  std::vector<fs::path> files = files_read_for(path, declared);
  const std::string ending = detail::lowercase_extension(path);
  const fs::path data = detail::data_of(path).value_or(path);
  std::error_code missing;
  try {
    if (!fs::is_regular_file(data, missing) || ending == ".mat" || ending == ".npy" ||
        kind_of(path) != DatasetKind::scene) {
      return files;
    }
    // GDAL must not be given a header that is past our limits.
    if (const auto header = detail::header_of(path)) {
      detail::tidied(*header);
    }
    for (const fs::path& listed : detail::raster_files(data)) {
      const fs::path beside = path.parent_path() / listed.filename();
      if (fs::equivalent(beside, listed, missing) && fs::is_regular_file(beside, missing) &&
          std::ranges::count(files, listed.filename(), &fs::path::filename) == 0) {
        files.push_back(beside);
      }
    }
  } catch (const InputError&) {
    // Whoever reads it will say why it cannot be read.
    return files;
  }
  return files;
}

std::vector<fs::path> files_read_by(const trace::Settings& settings,
                                    const trace::ExperimentInfo& experiment) {
  std::vector<fs::path> all;
  for (const std::string& path : {settings.input, settings.labels, settings.test, settings.split}) {
    std::ranges::move(files_listed_for(path), std::back_inserter(all));
  }
  for (const trace::ParameterInfo& info : experiment.parameters) {
    if (const auto given = settings.parameters.find(info.name);
        info.type == trace::ParameterInfo::Type::file && given != settings.parameters.end()) {
      std::ranges::move(files_listed_for(given->second, info.file.companions),
                        std::back_inserter(all));
    }
  }
  return all;
}

std::vector<fs::path> files_written_for(const fs::path& path,
                                        const std::vector<std::string>& declared) {
  std::vector<fs::path> files = class_map_files(path);
  for (const std::string& ending : declared) {
    files.push_back(fs::path{path} += ending);
  }
  return files;
}

}  // namespace cagtp::data
