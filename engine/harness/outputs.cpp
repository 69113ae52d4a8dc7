#include "engine/harness/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "engine/data/class_map.hpp"
#include "engine/data/saved_files.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/trace/palette.hpp"

namespace cagtp {

void plan_output(OutputPlan& plan, const RunConfig& config, const std::string& path) {
  const trace::ExperimentInfo& info = config.experiment->info;
  if (info.outputs.empty()) {
    throw InputError{fmt::format("{} has no result to save.", info.name)};
  }
  plan.check_not_an_input(path);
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
  data::plan_save(plan, path, declared->companions);
  if (declared->role == FileInfo::Role::map && means_table(config.files())) {
    throw InputError{fmt::format("{} would be a map, but {} is a table. Save its labels as .csv.",
                                 path, config.input)};
  }
}

void check_output_format(const std::string& path, const Dataset* dataset) {
  if (dataset != nullptr && data::named_as_picture(path)) {
    data::check_class_map_format(path, dataset->scene.georeference);
  }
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
