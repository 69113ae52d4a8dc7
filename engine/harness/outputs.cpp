#include "engine/harness/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "engine/data/class_map.hpp"
#include "engine/data/file_kind.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/trace/palette.hpp"

namespace cagtp {

void check_not_an_input(const RunConfig& config, const std::string& path) {
  std::vector<std::string> inputs = config.model_files();
  for (const auto& input : {config.input, config.labels, config.test, config.split}) {
    std::ranges::copy(data::files_read_for(input), std::back_inserter(inputs));
  }
  for (const auto& written : data::class_map_files(path)) {
    for (const std::string& read : inputs) {
      if (std::error_code missing; std::filesystem::equivalent(written, read, missing)) {
        throw InputError{
            fmt::format("{} is an input of this run. Write to another file.", written.string())};
      }
    }
  }
}

void check_output(const RunConfig& config, const std::string& path) {
  const trace::ExperimentInfo& info = config.experiment->info;
  const std::vector<trace::Fact>& outputs = info.outputs;
  if (outputs.empty()) {
    throw InputError{fmt::format("{} has no result to save.", info.name)};
  }
  check_not_an_input(config, path);
  const bool picture = data::named_as_picture(path);
  const auto declared = std::ranges::find_if(outputs, [&](const trace::Fact& output) {
    return plain_name(path).ends_with(plain_name(output.name)) ||
           (picture && data::named_as_picture("map" + output.name));
  });
  if (declared == outputs.end()) {
    std::vector<std::string> endings;
    endings.reserve(outputs.size());
    for (const auto& [ending, meaning] : outputs) {
      endings.push_back(fmt::format("{} ({})", ending, meaning));
    }
    throw InputError{
        fmt::format("{} cannot write {}: the name's ending chooses what is saved. Use {}.",
                    info.name, path, fmt::join(endings, ", "))};
  }
  if (declared->value.starts_with("Map") && means_table(config.files())) {
    throw InputError{fmt::format("{} would be a map, but {} is a table. Save its labels as .csv.",
                                 path, config.input)};
  }
  picture ? data::check_class_map_path(path) : data::check_writable(path);
}

void save_map(const std::string& path, data::GroundTruth map, const Dataset* dataset) {
  if (map.classes.empty() || dataset == nullptr) {
    throw InputError{"There is no map to save yet. Let a run go on until it shows one."};
  }
  if (dataset->truth) {
    map.names.insert(dataset->truth->names.begin(), dataset->truth->names.end());
    map.colors.insert(dataset->truth->colors.begin(), dataset->truth->colors.end());
  }
  const std::vector<std::uint8_t> value_of = picture_values(data::ids_in(map), *dataset);
  for (std::size_t id = 1; id < value_of.size(); ++id) {
    if (value_of[id] != 0) {
      map.colors.try_emplace(static_cast<std::uint16_t>(id), trace::class_color(value_of[id]));
    }
  }
  data::write_class_map(path, map, dataset->scene.georeference);
}

}  // namespace cagtp
