#include "engine/data/saved_files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string_view>

#include "engine/base/text.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/companions.hpp"
#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;

/// Empty unless it is an ordinary file.
std::string beginning_of(const fs::path& path) {
  if (std::error_code missing; !fs::is_regular_file(path, missing)) {
    return {};
  }
  std::string bytes(1024, '\0');
  std::ifstream file{path, std::ios::binary};
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

/// The size of the data that an ENVI header describes, if it is that of one of our maps; else 0.
std::uintmax_t size_of_own_map(const fs::path& header) {
  const std::string text = beginning_of(header);
  if (!text.starts_with(std::string{"ENVI\ndescription = {\n"} + detail::map_description + '}')) {
    return 0;
  }
  const auto number = [&](const char* key) {
    std::uintmax_t value = 0;
    if (const std::size_t at = text.find(key); at != std::string::npos) {
      std::istringstream{text.substr(text.find('=', at) + 1)} >> value;
    }
    return value;
  };
  return number("\nsamples") * number("\nlines") * (number("\ndata type") == 1 ? 1 : 2);
}

bool is_own_map_data(const fs::path& data) {
  std::error_code missing;
  const auto header = detail::header_of(data);
  return header && size_of_own_map(*header) == fs::file_size(data, missing);
}

/// LIBSVM's own models differ from ours in that svm-train ends each support vector with a space.
bool is_own_model(const fs::path& model) {
  if (!beginning_of(model).starts_with("svm_type ")) {
    return false;
  }
  std::ifstream file{model, std::ios::binary};
  return file.seekg(-2, std::ios::end).get() != ' ';
}

/// A companion is part of a model only if that model is ours and there to be replaced, and if it
/// holds what its ending says.
bool is_part_of_model(const fs::path& companion, const fs::path& model) {
  if (!is_own_model(model)) {
    return false;
  }
  const std::string text = beginning_of(companion);
  const std::string ending = companion.extension();
  if (ending == ".range") {
    return text.starts_with("x\n-");
  }
  if (ending == ".labels") {
    const std::string_view line = std::string_view{text}.substr(0, text.find('\n'));
    const std::size_t space = line.find(' ');
    return space != std::string_view::npos && parse<int>(line.substr(0, space));
  }
  return true;
}

/// Of a file of the map that is saved as `named`, whose pixels go to `data`.
bool is_part_of_map(const fs::path& companion, const fs::path& named, const fs::path& data) {
  if (companion == data) {
    return is_own_map_data(data);
  }
  if (detail::lowercase_extension(companion) != ".hdr") {
    return true;
  }
  // map.img.hdr can describe only map.img, but map.hdr may be the header of map.bsq.
  return (data == named && companion.stem() == data.filename()) ||
         (size_of_own_map(companion) != 0 && detail::data_of(companion).value_or(data) == data);
}

}  // namespace

std::vector<fs::path> stale_sidecars(const fs::path& path) {
  if (!named_as_picture(path)) {
    return {};
  }
  const std::vector<fs::path> written = class_map_files(path);
  const fs::path& data = written.front();
  const bool raw = std::ranges::count(written, ".hdr", detail::lowercase_extension) != 0;
  std::vector<fs::path> candidates;
  for (const char* ending : {".aux.xml", ".aux", ".ovr", ".ovr.aux.xml", ".msk", ".msk.ovr",
                             ".msk.aux.xml", ".vat.dbf", ".hdr", ".HDR"}) {
    // Only a raw file is read by a header.
    if (lowercase(ending) != ".hdr" || raw) {
      candidates.push_back(fs::path{data} += ending);
    }
  }
  // Of the rest that GDAL lists, some serve every raster of that stem, as a .wld or an .IMD does.
  std::error_code missing;
  for (const fs::path& listed :
       fs::exists(data, missing) ? files_listed_for(data) : std::vector<fs::path>{}) {
    const std::string ending = detail::lowercase_extension(listed);
    for (const char* own : {".aux", ".rrd", ".sta", ".tfw", ".tifw", ".tiffw", ".pgw", ".pngw"}) {
      if (ending == own) {
        candidates.push_back(listed);
      }
    }
  }
  std::vector<fs::path> stale;
  for (const fs::path& each : candidates) {
    const auto same = [&](const fs::path& other) { return fs::equivalent(each, other, missing); };
    if (fs::is_regular_file(each, missing) && std::ranges::none_of(written, same) &&
        std::ranges::none_of(stale, same)) {
      stale.push_back(each);
    }
  }
  return stale;
}

std::vector<fs::path> plan_save(OutputPlan& plan, const fs::path& path,
                                const std::vector<std::string>& declared) {
  std::vector<fs::path> files = files_written_for(path, declared);
  std::ranges::copy(stale_sidecars(path), std::back_inserter(files));
  // An input is the graver cause, so it is the one to be told.
  for (const fs::path& file : files) {
    plan.check_not_an_input(file);
  }
  plan.add(path);
  for (const fs::path& file : files) {
    if (file != path) {
      plan.add_companion(file, path,
                         named_as_picture(path) ? is_part_of_map(file, path, files.front())
                                                : is_part_of_model(file, path));
    }
  }
  return files;
}

}  // namespace cagtp::data
