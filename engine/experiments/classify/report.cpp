#include "engine/experiments/classify/report.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "engine/base/csv_cell.hpp"
#include "engine/base/units.hpp"
#include "engine/data/class_map.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/datasets/map_statistics.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/trace/protocol/mapping.hpp"

namespace cagtp::experiments::classification {
namespace {

using learning::percent;

constexpr std::size_t most_points = 300;  // of a curve

std::uint64_t count_of(const auto& values, int value) {
  return static_cast<std::uint64_t>(std::ranges::count(values, value));
}

learning::Scores score_classes(const std::vector<ClassId>& classes, const learning::Split& split,
                               const Dataset& dataset) {
  learning::Scores scores;
  if (const auto& truth = dataset.truth) {
    for (std::size_t p = 0; p < split.uses.size(); ++p) {
      if (split.uses[p] == learning::testing && classes[p] != 0) {
        scores.add(truth->classes[p], classes[p]);
      }
    }
  }
  return scores;
}

}  // namespace

learning::Scores score(const Map& map, const learning::Split& split, const Dataset& dataset) {
  return score_classes(map.classes, split, dataset);
}

Map filtered(Map map, const Setup& setup) {
  if (const std::string& side = setup.parameters.text("majority"); side != "none") {
    map.unfiltered = std::move(map.classes);
    map.classes =
        learning::majority_filtered(map.unfiltered, setup.dataset->scene.columns, std::stoul(side));
  }
  return map;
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
  if (!map.unfiltered.empty() && scores.total() > 0) {
    metrics["unfiltered_accuracy"] =
        score_classes(map.unfiltered, split_, *setup_.dataset).overall();
  }
  metrics.insert(trials_.begin(), trials_.end());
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
  const learning::ClassNames all_names = names(model);
  std::string text = scores.csv(all_names, metrics(map, model));
  for (const auto& [id, area] : learning::areas_of(map.classes, setup_.dataset->scene)) {
    const std::string of = fmt::format("{},{}", id, csv_cell(learning::name_in(all_names, id)));
    text += fmt::format("mapped_pixels,{},{}\n", of, area.pixels);
    text += area.square_metres > 0 ? fmt::format("mapped_m2,{},{}\n", of, area.square_metres) : "";
  }
  // Words stand in the column of classes, so that the column of values holds only numbers.
  const Parameters& parameters = setup_.parameters;
  text += fmt::format("model,,{},\nsplit,,{},\n", model.kind(), csv_cell(split_.description));
  if (parameters.text("load").empty()) {
    text += fmt::format("seed,,,{}\nsplit_seed,,,{}\n", parameters.text("seed"),
                        parameters.text("split-seed"));
  }
  return text;
}

bool Report::save(const std::string& path, const Map& map, const Model& model) const {
  if (const std::string name = plain_name(path); name.ends_with(".csv")) {
    learning::write_text(path, csv(map, model));
  } else if (name.ends_with(confidence_ending)) {
    data::write_confidence(path, class_map(map, model), map.confidence,
                           setup_.dataset->scene.georeference);
  } else if (data::named_as_layers(path)) {
    data::write_class_layers(
        path, {data::with_legend(class_map(map, model)), split_.uses, map.confidence});
  } else {
    return false;
  }
  return true;
}

trace::Table Report::areas(const Map& map, const Model& model,
                           const learning::Scores& scores) const {
  auto areas = learning::areas_of(map.classes, setup_.dataset->scene);
  double whole = 0;
  for (const auto& [id, area] : areas) {
    whole += area.square_metres;
  }
  const auto [unit, square_metres] = whole > 1e8   ? std::pair{"km²", 1e6}
                                     : whole > 1e4 ? std::pair{"ha", 1e4}
                                                   : std::pair{"m²", 1.0};
  trace::Table table{
      .title = trace::class_table_title,
      .columns = {"Class", "F1", whole > 0 ? fmt::format("Area ({})", unit) : "Pixels"},
      .note = "Areas count the map's pixels, and are not corrected for its errors."};
  const std::vector<ClassId> tested = scores.tested_classes();
  for (const ClassId id : tested) {
    areas.try_emplace(id);
  }
  const learning::ClassNames all_names = names(model);
  for (const auto& [id, area] : areas) {
    table.rows.push_back({learning::name_in(all_names, id),
                          percent(std::ranges::binary_search(tested, id) ? scores.f1(id) : NAN),
                          whole > 0 ? fmt::format("{:.2f}", area.square_metres / square_metres)
                                    : units::count(area.pixels)});
  }
  return table;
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
    setup_.sink.send(areas(map, model, scores));
    return;
  }
  trace::Table table{
      .title = "Scores",
      .columns = {"Classifier", "Overall accuracy", "Average accuracy", "Kappa", "Mean F1"},
      .note = fmt::format("{} training and {} test pixels: {}.", units::count(training_pixels_),
                          units::count(scores.total()), split_.description)};
  const auto add = [&](const std::string& name, const learning::Scores& own) {
    table.rows.push_back({name, percent(own.overall()), percent(own.average()),
                          fmt::format("{:.4f}", own.kappa()), percent(own.mean_f1())});
  };
  if (map.unfiltered.empty()) {
    add(model.kind(), scores);
  } else {
    add(fmt::format("{0}, majority of {1} × {1}", model.kind(), setup_.parameters.text("majority")),
        scores);
    add(model.kind() + ", before the filter",
        score_classes(map.unfiltered, split_, *setup_.dataset));
  }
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
  setup_.sink.send(areas(map, model, scores));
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
