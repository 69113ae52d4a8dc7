#include "engine/base/source_files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace cagtp {

bool is_experiment_source(std::string_view path) {
  return path.ends_with(".cu") || path.ends_with(".cpp");
}

bool stays_inside(const std::filesystem::path& relative) {
  return !relative.empty() && relative.is_relative() &&
         std::count(relative.begin(), relative.end(), "..") == 0;
}

std::vector<std::filesystem::path> source_and_headers(const std::filesystem::path& source) {
  const std::filesystem::path folder = source.parent_path();
  std::vector files{source.filename()};
  for (std::size_t next = 0; next < files.size(); ++next) {
    std::ifstream text{folder / files[next]};
    for (std::string line; std::getline(text, line);) {
      std::istringstream words{line.starts_with("\xEF\xBB\xBF") ? line.substr(3) : line};
      char hash = 0;
      std::string directive;
      std::string name;
      if (!(words >> hash >> std::ws) || hash != '#' || !std::getline(words, directive, '"') ||
          !directive.starts_with("include") || directive.find('<') != std::string::npos ||
          !std::getline(words, name, '"')) {
        continue;
      }
      const auto header = (files[next].parent_path() / name).lexically_normal();
      if (std::error_code missing; stays_inside(header) && std::ranges::count(files, header) == 0 &&
                                   std::filesystem::is_regular_file(folder / header, missing)) {
        files.push_back(header);
      }
    }
  }
  return files;
}

}  // namespace cagtp
