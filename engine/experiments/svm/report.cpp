#include "engine/experiments/svm/report.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/datasets/labels.hpp"

namespace cagtp::svm {

void Convergence::note(const std::vector<PairProgress>& pairs) {
  curves_.resize(pairs.size());
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    Curve& curve = curves_[p];
    if (pairs[p].iterations > curve.latest.iterations) {
      curve.iterations.push_back(pairs[p].iterations);
      curve.gaps.push_back(pairs[p].gap);
    }
    curve.latest = pairs[p];
  }
}

std::optional<trace::Plot> Convergence::plot(const learning::ClassNames& names,
                                             double tolerance) const {
  constexpr std::size_t most_shown = 6;
  std::vector<const Curve*> shown;
  for (const Curve& curve : curves_) {
    if (!curve.gaps.empty()) {
      shown.push_back(&curve);
    }
  }
  if (shown.empty()) {
    return std::nullopt;
  }
  std::ranges::stable_sort(shown, std::greater{}, [](const Curve* curve) {
    return std::pair{curve->latest.iterations, curve->latest.gap};
  });
  shown.resize(std::min(shown.size(), most_shown));

  trace::Plot plot{.title = "Convergence",
                   .x_label = "SMO iterations",
                   .y_label = "Largest violation of optimality",
                   .log_x = true,
                   .log_y = true,
                   .note = fmt::format(
                       "A pair of classes is solved when its curve falls below {:g}.", tolerance)};
  if (shown.size() < curves_.size()) {
    plot.note += fmt::format(" These are the {} slowest of {} pairs.", shown.size(),
                             units::count(curves_.size()));
  }
  for (const Curve* curve : shown) {
    const auto name = [&](int id) { return names.at(static_cast<learning::ClassId>(id)); };
    trace::Series& series = plot.series.emplace_back(trace::Series{
        .name = fmt::format("{} / {}", name(curve->latest.first), name(curve->latest.second)),
        .x = curve->iterations});
    // An exact solution has no gap, and a logarithmic axis no place for that.
    std::ranges::transform(curve->gaps, std::back_inserter(series.y),
                           [&](double gap) { return std::max(gap, tolerance / 10); });
  }
  return plot;
}

Report::Report(const Input& input, std::span<const int> predicted, const Validation* validation)
    : input_{input}, scored_on_{input.scored_on} {
  std::ranges::transform(predicted, std::back_inserter(classes_),
                         [](int id) { return static_cast<learning::ClassId>(id); });
  for (const std::uint32_t sample : input.scored) {
    scores_.add(input.all.classes[sample], classes_[sample]);
  }
  for (const std::uint32_t sample : input.trained) {
    training_.add(input.all.classes[sample], classes_[sample]);
  }
  if (validation != nullptr) {
    for (std::size_t s = 0; s < validation->predicted.size(); ++s) {
      scores_.add(input.training.classes[s],
                  static_cast<learning::ClassId>(validation->predicted[s]));
    }
    scored_on_ = fmt::format("{}, by cross-validation in {} folds", input.dataset.table->name,
                             validation->folds);
  }
  if (scores_.total() == 0) {
    scored_on_ = fmt::format("the training {}, which says nothing of others",
                             input.dataset.table ? "rows" : "pixels");
  }
}

Metrics Report::training_metrics() const {
  return training_.total() > 0 ? Metrics{{"training_accuracy", training_.overall()}} : Metrics{};
}

std::string Report::caption() const {
  if (scores_.total() > 0) {
    return fmt::format("{} right", learning::percent(scores_.overall()));
  }
  return training_.total() > 0
             ? fmt::format("{} right in training", learning::percent(training_.overall()))
             : "";
}

void Report::send_scores(trace::Sink& sink) const {
  if (const learning::Scores& shown = scores_.total() > 0 ? scores_ : training_;
      shown.total() > 0) {
    trace::HeatMap confusion = shown.confusion(input_.names, input_.dataset);
    trace::Table table = shown.table(input_.names);
    for (std::string* note : {&confusion.note, &table.note}) {
      *note += fmt::format("{}Scored on {}.", note->empty() ? "" : " ", scored_on_);
    }
    sink.send(std::move(confusion));
    sink.send(std::move(table));
  }
}

data::GroundTruth Report::map() const {
  return learning::map_of(input_.all, classes_, input_.dataset, input_.names);
}

std::string Report::labels_csv() const {
  const Dataset& dataset = input_.dataset;
  return learning::labels_csv(dataset.test ? *dataset.test : *dataset.table, classes_, input_.names,
                              "predicted");
}

}  // namespace cagtp::svm
