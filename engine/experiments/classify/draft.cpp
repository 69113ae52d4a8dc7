#include "engine/experiments/classify/draft.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/experiments/classify/classifier.hpp"
#include "engine/experiments/classify/learner.hpp"
#include "engine/harness/modes.hpp"
#include "engine/trace/protocol/mapping.hpp"

namespace cagtp::experiments::classification {
namespace {

constexpr std::size_t quick_training_pixels = 2400;
constexpr std::size_t quick_pixels_per_class = 30;  // at least
constexpr std::size_t quick_components = 24;
constexpr std::size_t values_per_piece = std::size_t{16} << 20U;

/// Small classes keep all their pixels, and large ones share the rest, evenly spread.
void sample_for_speed(learning::Split& split, const data::GroundTruth& truth) {
  std::map<ClassId, std::vector<std::uint32_t>> by_class;
  for (std::uint32_t p = 0; p < split.uses.size(); ++p) {
    if (split.uses[p] == learning::training) {
      by_class[truth.classes[p]].push_back(p);
      split.uses[p] = learning::unused;
    }
  }
  std::vector<const std::vector<std::uint32_t>*> smallest_first;
  smallest_first.reserve(by_class.size());
  for (const auto& [id, pixels] : by_class) {
    smallest_first.push_back(&pixels);
  }
  std::ranges::stable_sort(smallest_first, {}, &std::vector<std::uint32_t>::size);
  std::size_t left = quick_training_pixels;
  for (std::size_t classes = by_class.size(); const auto* pixels : smallest_first) {
    const std::size_t kept =
        std::min(pixels->size(), std::max(left / classes--, quick_pixels_per_class));
    for (std::size_t i = 0; i < kept; ++i) {
      split.uses[(*pixels)[i * pixels->size() / kept]] = learning::training;
    }
    left -= std::min(left, kept);
  }
}

Parameters quick_parameters(const Parameters& chosen, const learning::Split& split,
                            std::size_t bands) {
  const auto pixels = static_cast<std::size_t>(std::ranges::count(split.uses, learning::training));
  // With few pixels, all bands are as quick, and the components would be ill defined.
  const bool reduces = bands > 4 * quick_components && pixels > 8 * quick_components;
  return chosen.with({{"model", "svm"},
                      {"window", "1"},
                      {"scale", "standard"},
                      {"components", std::to_string(reduces ? quick_components : 0)},
                      {"c", "100"},
                      {"gamma", "0"}});
}

void map_lattice(const Setup& setup, Executor& executor, const Model& model,
                 const trace::Region& region, std::uint32_t step) {
  const data::Scene& scene = setup.dataset->scene;
  trace::Image classes{.role = trace::Image::Role::map,
                       .rows = (region.rows + step - 1) / step,
                       .columns = (region.columns + step - 1) / step};
  classes.pixels.resize(std::size_t{classes.rows} * classes.columns);
  trace::Image confidence = classes;
  confidence.role = trace::Image::Role::confidence;
  classes.caption = model.kind();
  for (std::size_t place = 0; place < model.classes.size(); ++place) {
    classes.classes[static_cast<std::uint8_t>(place + 1)] = std::to_string(model.classes[place]);
  }

  const auto classifier = make_classifier(setup.device, model);
  const auto window = static_cast<std::size_t>(model.preprocessing.window);
  const std::size_t reach = std::min<std::size_t>(window, step);
  const std::size_t rows_per_piece =
      std::max<std::size_t>(1, values_per_piece / (classes.columns * scene.bands * reach * reach));
  for (std::size_t first = 0; first < classes.rows; first += rows_per_piece) {
    setup.interrupt.check();
    std::vector<std::uint32_t> centres;
    for (std::size_t row = first; row < std::min<std::size_t>(classes.rows, first + rows_per_piece);
         ++row) {
      for (std::size_t column = 0; column < classes.columns; ++column) {
        centres.push_back(static_cast<std::uint32_t>((region.row + row * step) * scene.columns +
                                                     region.column + column * step));
      }
    }
    const Strip strip = read_pixels(scene, centres, model.preprocessing);
    const Labels found = strip.pixels.empty() ? Labels{} : classifier->classify(executor, strip);
    for (std::size_t p = 0; p < strip.pixels.size(); ++p) {
      const std::size_t at =
          (strip.pixels[p] / scene.columns - region.row) / step * classes.columns +
          (strip.pixels[p] % scene.columns - region.column) / step;
      classes.pixels[at] = static_cast<std::uint8_t>(found.classes[p] + 1);
      confidence.pixels[at] = confidence_level(found.confidence[p]);
    }
  }
  setup.sink.send(std::move(confidence));
  setup.sink.send(std::move(classes));
}

}  // namespace

void draft(const Setup& setup, const trace::Request& request) {
  const Dataset& dataset = *setup.dataset;
  const data::Scene& scene = dataset.scene;
  const trace::Region& region = request.region;
  if (region.rows == 0 || region.columns == 0 || scene.pixels() > INT32_MAX ||
      std::size_t{region.row} + region.rows > scene.rows ||
      std::size_t{region.column} + region.columns > scene.columns) {
    throw InputError{fmt::format("A draft's region must lie within the {} × {} pixels of {}.",
                                 scene.rows, scene.columns, scene.name)};
  }
  const bool quick = request.verb == trace::Request::Verb::draft;
  // On a CPU a network takes minutes, which nobody has asked for.
  if (!quick && (!setup.parameters.text("load").empty() ||
                 (setup.parameters.text("model") != "svm" &&
                  std::ranges::none_of(setup.device.processors(), &Processor::gpu)))) {
    return;
  }
  const data::GroundTruth& truth = learning::truth_of(dataset);
  learning::Split split =
      dataset.split.empty() ? learning::no_split(truth.classes) : learning::mask_split(dataset);
  if (quick) {
    sample_for_speed(split, truth);
  }
  const Parameters parameters =
      quick ? quick_parameters(setup.parameters, split, scene.bands) : setup.parameters;
  const Setup own{setup.device, parameters,      &dataset,
                  setup.sink,   setup.interrupt, setup.experiment};
  Learner learner{own, gather_training_set(dataset, parameters, split)};
  if (learner.untrained().classes.size() > UINT8_MAX) {
    throw InputError{"Live takes up to 255 classes. Merge some, or train without it."};
  }
  const auto executor = open_pool(setup.device, tasks_for(parameters.text("model")), parameters);
  const Interrupt::Watch watch{setup.interrupt, *executor};
  map_lattice(own, *executor, *learner.train(*executor), region,
              trace::draft_step(region, request.verb));
}

}  // namespace cagtp::experiments::classification
