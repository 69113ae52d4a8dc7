#include "engine/trace/protocol/catalog.hpp"

#include "engine/base/text.hpp"

namespace cagtp::trace {

const FileInfo* ExperimentInfo::output_for(std::string_view path) const {
  const std::string lower = lowercase(path);
  const FileInfo* best = nullptr;
  std::size_t longest = 0;
  for (const FileInfo& output : outputs) {
    std::vector endings = output.other_endings;
    endings.push_back(output.ending);
    for (const std::string& ending : endings) {
      if (lower.ends_with(ending) && ending.size() > longest) {
        best = &output;
        longest = ending.size();
      }
    }
  }
  return best;
}

std::optional<MetricInfo> ExperimentInfo::metric(const std::string& key) const {
  for (MetricInfo declared : metrics) {
    if (declared.name == key) {
      return declared;
    }
    const std::size_t star = declared.name.find('*');
    if (star != std::string::npos && key.size() >= declared.name.size() &&
        key.starts_with(declared.name.substr(0, star)) &&
        key.ends_with(declared.name.substr(star + 1))) {
      if (const std::size_t place = declared.label.find('*'); place != std::string::npos) {
        declared.label.replace(place, 1, key, star, key.size() - declared.name.size() + 1);
      }
      declared.name = key;
      return declared;
    }
  }
  return std::nullopt;
}

}  // namespace cagtp::trace
