#include "engine/algorithms/learning/options.hpp"

#include <algorithm>

#include "engine/data/class_layers.hpp"
#include "engine/datasets/separate_split.hpp"

namespace cagtp::learning {
namespace {

constexpr double usual_random_share = 0.1;

}  // namespace

ParameterInfo scale_parameter(const std::string& preset) {
  ParameterInfo info =
      choice_parameter("scale", "Scale", {"none", "standard", "range"},
                       "Each feature as stored, with mean 0 and variance 1, or from 0 to 1.");
  if (preset == "auto") {
    info.choices.insert(info.choices.begin(), preset);
    info.help += " auto is standard for a scene and none for a table.";
  }
  info.default_value = preset;
  return info;
}

std::vector<ParameterInfo> split_parameters() {
  const auto of_scene = [](ParameterInfo info) {
    return only(with_dataset(DatasetKind::scene), std::move(info));
  };
  return {
      of_scene(choice_parameter(
          "split-by", "Split by", {"auto", "separate", "random", "blocks", "every-fifth", "none"},
          "Which of a scene's labelled pixels train, unless a mask says: ground apart from the "
          "test pixels, a share of each class, the dark squares of a checkerboard, four in five, "
          "or all. auto is separate, or random if train-share is set.")),
      only(with_parameter("split-by", {"auto", "random"}),
           of_scene(automatic(real_parameter(
               "train-share", "Training share", 0, {0, 1}, "",
               "Of each class of a scene, drawn at random. 0 leaves the split to split-by, whose "
               "random takes 0.1.")))),
      only(with_parameter("split-by", {"blocks"}),
           of_scene(integer_parameter("block", "Block", 24, {1, 100'000},
                                      "The side of a checkerboard's square, in pixels."))),
      only(with_parameter("split-by", {"auto", "separate", "blocks"}),
           of_scene(integer_parameter(
               "guard", "Guard band", 6, {0, 100'000},
               "Pixels this near a training pixel are not tested. A separate split widens it to "
               "the model's window less one."))),
      integer_parameter("split-seed", "Split seed", 0, {0, 1e9},
                        "Draws a random split, or shifts the stripes or the checkerboard.")};
}

std::string split_method(const Parameters& parameters) {
  const std::string& method = parameters.text("split-by");
  if (method != "auto") {
    return method;
  }
  return parameters.real("train-share") > 0 ? "random" : "separate";
}

std::size_t guard_for(const Parameters& parameters, int window) {
  return static_cast<std::size_t>(std::max<std::int64_t>(parameters.integer("guard"), window - 1));
}

Split split_of(const Dataset& dataset, const Parameters& parameters, int window,
               std::span<const std::size_t> unwanted) {
  const data::GroundTruth& truth = truth_of(dataset);
  const std::string method = split_method(parameters);
  const std::size_t guard = guard_for(parameters, window);
  if (!dataset.split.empty() || method == "none") {
    Split split = dataset.split.empty() ? no_split(truth.classes) : mask_split(dataset);
    split.guard = guard_kept(split.uses, truth.columns, guard);
    return split;
  }
  const auto seed = static_cast<std::uint64_t>(parameters.integer("split-seed"));
  if (method == "separate") {
    return separate_split(labels_with_values(dataset, unwanted), guard, seed);
  }
  if (method == "random") {
    const double share = parameters.real("train-share");
    return random_split(truth.classes, share > 0 ? share : usual_random_share, seed);
  }
  if (method == "blocks") {
    return block_split(truth, static_cast<std::size_t>(parameters.integer("block")),
                       static_cast<std::size_t>(parameters.integer("guard")), seed);
  }
  return every_fifth_split(truth.classes);
}

std::vector<FileInfo> outputs_with_maps(std::vector<FileInfo> before,
                                        const std::vector<FileInfo>& after) {
  constexpr auto map = FileInfo::Role::map;
  before.insert(before.end(), {{".tif", "Map as GeoTIFF", map, {}, {".tiff"}},
                               {".hdr", "Map as ENVI classification", map, {}, {".img", ".dat"}},
                               {".png", "Map with a legend", map},
                               {".pdf", "Figure as PDF", map},
                               {".svg", "Figure as SVG", map},
                               {data::layers_ending, "Map as a project keeps it", map}});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

std::vector<MetricInfo> accuracy_metrics(const std::vector<MetricInfo>& more) {
  std::vector<MetricInfo> all{{"accuracy", "Overall accuracy", MetricInfo::share},
                              {"average_accuracy", "Average accuracy", MetricInfo::share},
                              {"kappa", "Kappa"},
                              {"mean_f1", "Mean F1", MetricInfo::share}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace cagtp::learning
