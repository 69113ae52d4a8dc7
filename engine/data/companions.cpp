#include "engine/data/companions.hpp"

#include <algorithm>

#include "engine/data/class_map.hpp"
#include "engine/data/detail/enmap.hpp"
#include "engine/data/detail/envi.hpp"

namespace cagtp::data {

namespace fs = std::filesystem;

std::vector<fs::path> files_read_for(const fs::path& path,
                                     const std::vector<std::string>& declared) {
  if (path.empty()) {
    return {};
  }
  const fs::path data = detail::data_of(path).value_or(path);
  std::vector candidates{data, detail::header_of(path).value_or(path),
                         fs::path{data} += ".aux.xml"};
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

std::vector<fs::path> files_written_for(const fs::path& path,
                                        const std::vector<std::string>& declared) {
  std::vector<fs::path> files = class_map_files(path);
  for (const std::string& ending : declared) {
    files.push_back(fs::path{path} += ending);
  }
  return files;
}

}  // namespace cagtp::data
