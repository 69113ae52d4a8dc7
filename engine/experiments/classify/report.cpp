#include "engine/experiments/classify/report.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/datasets/scene_preview.hpp"

namespace cagtp::experiments::classification {
namespace {

using learning::percent;

constexpr std::size_t most_points = 300;  // of a curve

std::uint64_t count_of(const auto& values, int value) {
  return static_cast<std::uint64_t>(std::ranges::count(values, value));
}

}  // namespace

learning::Scores score(const Map& map, const learning::Split& split, const Dataset& dataset) {
  learning::Scores scores;
  if (const auto& truth = dataset.truth) {
    for (std::size_t p = 0; p < split.uses.size(); ++p) {
      if (split.uses[p] == learning::testing && map.classes[p] != 0) {
        scores.add(truth->classes[p], map.classes[p]);
      }
    }
  }
  return scores;
}

Report::Report(const Setup& setup, learning::Split split)
    : setup_{setup},
      split_{std::move(split)},
      names_{learning::class_names(*setup.dataset)},
      training_pixels_{count_of(split_.uses, learning::training)} {}

void Report::meet(const Map& map, const Model& model) {
  if (met_) {
    return;
  }
  const Dataset& dataset = *setup_.dataset;
  const std::uint64_t unmapped = count_of(map.classes, 0);
  if (unmapped == map.classes.size()) {
    throw InputError{fmt::format(
        "No pixel of {} has a value in every band that the model uses: {}. Train it again with "
        "drop-bands set to those that this scene lacks.",
        dataset.scene.name, learning::band_list(model.preprocessing.kept))};
  }
  met_ = true;
  std::vector<std::string> remarks;
  if (unmapped > map.not_asked) {
    remarks.push_back(fmt::format(
        "{} of {} pixels are masked or hold no-data, NaN or infinity. They are 0 in the map and "
        "are not scored.",
        units::count(unmapped - map.not_asked), units::count(map.classes.size() - map.not_asked)));
  }
  if (dataset.truth) {
    baseline_ = baseline_of(split_, *dataset.truth, map.classes, model.preprocessing.window);
    if (score(map, split_, dataset).total() == 0) {
      remarks.push_back(fmt::format("This split ({}) leaves no test pixel, so there are no scores.",
                                    split_.description));
    }
  }
  learning::send_remarks(remarks, setup_.sink);
}

Metrics Report::metrics(const Map& map, const Model& model) const {
  const learning::Scores scores = score(map, split_, *setup_.dataset);
  Metrics metrics = scores.metrics();
  metrics["training_pixels"] = static_cast<double>(training_pixels_);
  metrics["test_pixels"] = static_cast<double>(scores.total());
  if (baseline_.nearest.total() > 0) {
    metrics["nearest_training_pixel"] = baseline_.nearest.overall();
    metrics["window_overlap"] = baseline_.overlap;
  }
  if (model.machine) {
    metrics["support_vectors"] = static_cast<double>(model.machine->support_vectors());
  }
  return metrics;
}

learning::ClassNames Report::names(const Model& model) const {
  learning::ClassNames names = model.names;
  names.insert(names_.begin(), names_.end());
  return names;
}

std::string Report::csv(const Map& map, const Model& model) const {
  const learning::Scores scores = score(map, split_, *setup_.dataset);
  if (scores.total() == 0) {
    throw InputError{
        "There are no scores to save, because no labelled pixel was tested. Give labels and a "
        "split with test pixels, or save the map as .tif or .npy."};
  }
  return scores.csv(names(model), metrics(map, model));
}

data::GroundTruth Report::class_map(const Map& map, const Model& model) const {
  const data::Scene& scene = setup_.dataset->scene;
  data::GroundTruth classes{scene.rows, scene.columns, map.classes, model.names, model.colors};
  if (const auto& truth = setup_.dataset->truth) {
    classes.names.insert(truth->names.begin(), truth->names.end());
    classes.colors.insert(truth->colors.begin(), truth->colors.end());
  }
  return classes;
}

void Report::send_split(std::uint32_t run, trace::Time time) const {
  if (!split_.uses.empty()) {
    trace::Image image = split_image(split_, setup_.dataset->scene);
    image.run = run;
    image.time = time;
    setup_.sink.send(std::move(image));
  }
}

void Report::send_pictures(const Map& map, const Model& model, const std::string& caption,
                           std::uint32_t run, trace::Time time) const {
  trace::Image classes = picture_of(class_map(map, model), *setup_.dataset);
  classes.caption = caption;
  trace::Image confidence = picture_of(map.confidence, setup_.dataset->scene);
  confidence.role = trace::Image::Role::confidence;
  confidence.caption = model.machine ? "Confidence, from the SVM's narrowest margin"
                                     : "Confidence: the predicted class's probability";
  for (trace::Image* image : {&classes, &confidence}) {
    image->run = run;
    image->time = time;
    setup_.sink.send(std::move(*image));
  }
}

void Report::send_scores(const Map& map, const Model& model) const {
  const learning::Scores scores = score(map, split_, *setup_.dataset);
  if (scores.total() == 0) {
    return;
  }
  trace::Table table{
      .title = "Scores",
      .columns = {"Classifier", "Overall accuracy", "Average accuracy", "Kappa"},
      .note = fmt::format("{} training and {} test pixels: {}.", units::count(training_pixels_),
                          units::count(scores.total()), split_.description)};
  const auto add = [&](const std::string& name, const learning::Scores& own) {
    table.rows.push_back(
        {name, percent(own.overall()), percent(own.average()), fmt::format("{:.4f}", own.kappa())});
  };
  add(model.kind(), scores);
  if (baseline_.nearest.total() > 0) {
    add("Nearest training pixel, no spectra", baseline_.nearest);
    table.note += fmt::format(
        " {0} of the test pixels have a training pixel in their {1} × {1} "
        "window.",
        percent(baseline_.overlap), model.preprocessing.window);
    if (model.network && scores.overall() < baseline_.nearest.overall() && split_.guard > 0) {
      table.note +=
          " The network does worse than copying the nearest label. With few labelled fields, try "
          "model=svm.";
    }
  }
  setup_.sink.send(std::move(table));
  setup_.sink.send(scores.table(names(model)));
  setup_.sink.send(scores.confusion(names(model), *setup_.dataset));
}

void Report::send_curves(const Learner& learner, const trace::Series& tested) const {
  const auto history = learner.history();
  if (history.empty()) {
    return;
  }
  trace::Series loss{.name = "training"};
  trace::Series accuracy{.name = "training"};
  const std::size_t stretch = (history.size() + most_points - 1) / most_points;
  for (std::size_t first = 0; first < history.size(); first += stretch) {
    const auto steps = std::span{history}.subspan(first, std::min(stretch, history.size() - first));
    loss.x.push_back(learner.epochs(first + steps.size()));
    loss.y.push_back(0);
    accuracy.y.push_back(0);
    for (const networks::StepScore& step : steps) {
      loss.y.back() += step.loss / static_cast<double>(steps.size());
      accuracy.y.back() += 100.0 * step.accuracy / static_cast<double>(steps.size());
    }
  }
  accuracy.x = loss.x;
  trace::Plot plot{.title = "Accuracy",
                   .x_label = "Epoch",
                   .y_label = "Overall accuracy (%)",
                   .series = {accuracy},
                   .note = "Test pixels are only looked at: the model is the last epoch's."};
  if (!tested.x.empty()) {
    plot.series.push_back(tested);
  }
  if (baseline_.nearest.total() > 0) {
    const double level = 100 * baseline_.nearest.overall();
    plot.series.push_back(
        {.name = "nearest training pixel", .x = {0, loss.x.back()}, .y = {level, level}});
  }
  setup_.sink.send(trace::Plot{.title = "Loss",
                               .x_label = "Epoch",
                               .y_label = "Cross-entropy (nats)",
                               .series = {loss},
                               .note = "Of the batches. Label smoothing keeps it above 0."});
  setup_.sink.send(std::move(plot));
}

}  // namespace cagtp::experiments::classification
