#include "engine/experiments/classify/draft.hpp"

#include <algorithm>
#include <future>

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

/// Every `step`th row and column of a region, in pieces. A host thread prepares the next piece
/// while the device works, and the first one during the training.
class Lattice {
 public:
  Lattice(const data::Scene& scene, const Preprocessing& preprocessing, const trace::Region& region,
          std::uint32_t step)
      : scene_{scene},
        preprocessing_{preprocessing},
        region_{region},
        step_{step},
        rows_{(region.rows + step - 1) / step},
        columns_{(region.columns + step - 1) / step} {
    const auto reach = std::min<std::size_t>(static_cast<std::size_t>(preprocessing.window), step);
    rows_per_piece_ =
        std::max<std::size_t>(1, values_per_piece / (columns_ * scene.bands * reach * reach));
    read_from(0);
  }

  void map(const Setup& setup, Executor& executor, const Model& model) {
    trace::Image classes{.role = trace::Image::Role::map, .rows = rows_, .columns = columns_};
    classes.pixels.resize(std::size_t{rows_} * columns_);
    trace::Image confidence = classes;
    confidence.role = trace::Image::Role::confidence;
    classes.caption = model.kind();
    for (std::size_t place = 0; place < model.classes.size(); ++place) {
      classes.classes[static_cast<std::uint8_t>(place + 1)] = std::to_string(model.classes[place]);
    }
    const auto classifier = make_classifier(setup.device, model);
    for (std::size_t row = 0; row < rows_; row += rows_per_piece_) {
      const Strip strip = next_.get();
      setup.interrupt.check();
      if (row + rows_per_piece_ < rows_) {
        read_from(row + rows_per_piece_);
      }
      const Labels found = strip.pixels.empty() ? Labels{} : classifier->classify(executor, strip);
      for (std::size_t p = 0; p < strip.pixels.size(); ++p) {
        const std::size_t at = (strip.pixels[p] / scene_.columns - region_.row) / step_ * columns_ +
                               (strip.pixels[p] % scene_.columns - region_.column) / step_;
        classes.pixels[at] = static_cast<std::uint8_t>(found.classes[p] + 1);
        confidence.pixels[at] = confidence_level(found.confidence[p]);
      }
    }
    setup.sink.send(std::move(confidence));
    setup.sink.send(std::move(classes));
  }

 private:
  void read_from(std::size_t first) {
    std::vector<std::uint32_t> centres;
    for (std::size_t row = first; row < std::min<std::size_t>(rows_, first + rows_per_piece_);
         ++row) {
      for (std::size_t column = 0; column < columns_; ++column) {
        centres.push_back(static_cast<std::uint32_t>((region_.row + row * step_) * scene_.columns +
                                                     region_.column + column * step_));
      }
    }
    next_ = std::async(std::launch::async, [this, centres = std::move(centres)] {
      return read_pixels(scene_, centres, preprocessing_);
    });
  }

  const data::Scene& scene_;
  Preprocessing preprocessing_;
  trace::Region region_;
  std::uint32_t step_;
  std::uint32_t rows_;
  std::uint32_t columns_;
  std::size_t rows_per_piece_;
  std::future<Strip> next_;
};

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
  TrainingSet set = gather_training_set(dataset, parameters, split);
  if (set.untrained.classes.size() > UINT8_MAX) {
    throw InputError{"Live takes up to 255 classes. Merge some, or train without it."};
  }
  setup.interrupt.check();
  Lattice lattice{scene, set.untrained.preprocessing, region,
                  trace::draft_step(region, request.verb)};
  Learner learner{own, std::move(set)};
  const auto executor = open_pool(setup.device, tasks_for(parameters.text("model")), parameters);
  const Interrupt::Watch watch{setup.interrupt, *executor};
  lattice.map(own, *executor, *learner.train(*executor));
}

}  // namespace cagtp::experiments::classification
