#include "engine/algorithms/learning/options.hpp"

namespace cagtp::learning {
namespace {

ParameterInfo preset_to(const std::string& preset, ParameterInfo info) {
  info.default_value = preset;
  return info;
}

}  // namespace

ParameterInfo scale_parameter(const std::string& preset) {
  ParameterInfo info =
      choice_parameter("scale", "Scale", {"none", "standard", "range"},
                       "Each feature as stored, with mean 0 and variance 1, or from 0 to 1.");
  if (preset == "auto") {
    info.choices.insert(info.choices.begin(), preset);
    info.help += " auto is standard for a scene and none for a table.";
  }
  return preset_to(preset, std::move(info));
}

std::vector<ParameterInfo> split_parameters(const std::string& preset) {
  return {
      preset_to(
          preset,
          only(with_dataset(DatasetKind::scene),
               choice_parameter(
                   "split-by", "Split by", {"random", "blocks", "every-fifth", "none"},
                   "Which of a scene's labelled pixels train, unless a mask says: a share of each "
                   "class, the dark squares of a checkerboard, four in five, or all."))),
      only(with_parameter("split-by", {"random"}),
           only(with_dataset(DatasetKind::scene),
                real_parameter("train-share", "Training share", 0.1, {1e-6, 1}, "",
                               "Of each class of a scene, in a random split."))),
      only(with_parameter("split-by", {"blocks"}),
           only(with_dataset(DatasetKind::scene),
                integer_parameter("block", "Block", 24, {1, 100'000},
                                  "The side of a checkerboard's square, in pixels."))),
      only(with_parameter("split-by", {"blocks"}),
           only(with_dataset(DatasetKind::scene),
                integer_parameter(
                    "guard", "Guard band", 6, {0, 100'000},
                    "In a checkerboard, pixels this near a training pixel are not tested."))),
      integer_parameter("split-seed", "Split seed", 0, {0, 1e9},
                        "Draws a random split, or shifts the checkerboard.")};
}

Split split_of(const Dataset& dataset, const Parameters& parameters) {
  const std::vector<ClassId>& classes = truth_of(dataset).classes;
  if (!dataset.split.empty()) {
    return mask_split(dataset);
  }
  const std::string& method = parameters.text("split-by");
  const auto seed = static_cast<std::uint64_t>(parameters.integer("split-seed"));
  if (method == "random") {
    return random_split(classes, parameters.real("train-share"), seed);
  }
  if (method == "blocks") {
    return block_split(truth_of(dataset), static_cast<std::size_t>(parameters.integer("block")),
                       static_cast<std::size_t>(parameters.integer("guard")), seed);
  }
  return method == "every-fifth" ? every_fifth_split(classes) : no_split(classes);
}

std::vector<FileInfo> outputs_with_maps(std::vector<FileInfo> before,
                                        const std::vector<FileInfo>& after) {
  constexpr auto map = FileInfo::Role::map;
  before.insert(before.end(), {{".tif", "Map as GeoTIFF", map, {}, {".tiff"}},
                               {".hdr", "Map as ENVI classification", map, {}, {".img", ".dat"}},
                               {".png", "Map with a legend", map}});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

std::vector<MetricInfo> accuracy_metrics(const std::vector<MetricInfo>& more) {
  std::vector<MetricInfo> all{{"accuracy", "Overall accuracy", MetricInfo::share},
                              {"average_accuracy", "Average accuracy", MetricInfo::share},
                              {"kappa", "Kappa"}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace cagtp::learning
