#include "engine/experiments/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "engine/data/class_map.hpp"

namespace cagtp::experiments {

std::vector<trace::Fact> outputs_of(const trace::ExperimentInfo& info) {
  if (!info.outputs.empty() || info.input_kind != "scene") {
    return info.outputs;
  }
  return {{".npy", "Map as a NumPy array"}, {".csv", "Map as CSV"}};
}

void check_not_an_input(const Choice& choice, const std::string& path) {
  for (const auto& read : {choice.input, choice.labels, choice.test, choice.split}) {
    if (std::error_code missing; std::filesystem::equivalent(path, read, missing)) {
      throw InputError{fmt::format("{} is an input of this run. Write to another file.", path)};
    }
  }
}

void check_output(const Choice& choice, const Dataset* /*dataset*/, const std::string& path) {
  const trace::ExperimentInfo& info = choice.experiment->info;
  const std::vector<trace::Fact> outputs = outputs_of(info);
  if (outputs.empty()) {
    throw InputError{fmt::format("{} has no result to save.", info.name)};
  }
  check_not_an_input(choice, path);
  const bool declared = std::ranges::any_of(outputs, [&](const trace::Fact& output) {
    return plain_name(path).ends_with(plain_name(output.name));
  });
  if (!declared) {
    std::vector<std::string> endings;
    endings.reserve(outputs.size());
    for (const auto& [ending, meaning] : outputs) {
      endings.push_back(fmt::format("{} ({})", ending, meaning));
    }
    throw InputError{
        fmt::format("{} cannot write {}: the name's ending chooses what is saved. Use {}.",
                    info.name, path, fmt::join(endings, ", "))};
  }
  data::check_writable(path);
}

void save_map(const std::string& path, data::GroundTruth map, const Dataset* dataset) {
  if (map.classes.empty() || dataset == nullptr) {
    throw InputError{"There is no map to save yet. Let a run go on until it shows one."};
  }
  data::write_class_map(path, map, dataset->scene.georeference);
}

}  // namespace cagtp::experiments
