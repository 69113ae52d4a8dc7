#include "engine/harness/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "engine/data/class_map.hpp"
#include "engine/data/companions.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/trace/palette.hpp"

namespace cagtp {

void check_not_an_input(const RunConfig& config, const std::string& path) {
  const FileInfo* declared = config.experiment->info.output_for(path);
  const auto inputs = config.files_read();
  for (const auto& written : data::files_written_for(
           path, declared != nullptr ? declared->companions : std::vector<std::string>{})) {
    for (const auto& read : inputs) {
      if (std::error_code missing; std::filesystem::equivalent(written, read, missing)) {
        throw InputError{
            fmt::format("{} is an input of this run. Write to another file.", written.string())};
      }
    }
  }
}

void check_output(const RunConfig& config, const std::string& path) {
  const trace::ExperimentInfo& info = config.experiment->info;
  if (info.outputs.empty()) {
    throw InputError{fmt::format("{} has no result to save.", info.name)};
  }
  check_not_an_input(config, path);
  const FileInfo* declared = info.output_for(path);
  if (declared == nullptr) {
    std::vector<std::string> endings;
    endings.reserve(info.outputs.size());
    for (const FileInfo& output : info.outputs) {
      endings.push_back(fmt::format("{} ({})", output.ending, output.label));
    }
    throw InputError{
        fmt::format("{} cannot write {}: the name's ending chooses what is saved. Use {}.",
                    info.name, path, fmt::join(endings, ", "))};
  }
  if (declared->role == FileInfo::Role::map && means_table(config.files())) {
    throw InputError{fmt::format("{} would be a map, but {} is a table. Save its labels as .csv.",
                                 path, config.input)};
  }
  data::named_as_picture(path) ? data::check_class_map_path(path) : data::check_writable(path);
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
