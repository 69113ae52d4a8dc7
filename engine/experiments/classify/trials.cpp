#include "engine/experiments/classify/trials.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/datasets/map_statistics.hpp"
#include "engine/experiments/classify/report.hpp"
#include "engine/harness/modes.hpp"

namespace cagtp::experiments::classification {
namespace {

/// Tells a trial's progress as part of the whole.
class TrialProgress final : public trace::Sink {
 public:
  TrialProgress(trace::Sink& next, std::int64_t trial, std::int64_t trials)
      : next_{next}, trial_{trial}, trials_{trials} {
    tell(0);
  }

  void send(trace::Event event) override {
    if (const auto* progress = std::get_if<trace::Progress>(&event)) {
      tell(progress->fraction);
    }
  }

 private:
  void tell(double fraction) {
    reached_ = std::max(reached_, fraction);
    next_.send(
        trace::Progress{fmt::format("Trial {} of {}", trial_ + 1, trials_),
                        (static_cast<double>(trial_) + reached_) / static_cast<double>(trials_)});
  }

  trace::Sink& next_;
  std::int64_t trial_;
  std::int64_t trials_;
  double reached_ = 0;
};

learning::Scores score_trial(const Setup& setup, learning::Split& split, const std::string& mode) {
  const Dataset& dataset = *setup.dataset;
  Learner learner{setup, gather_training_set(dataset, setup.parameters, split)};
  const Mapper mapper{setup, learner.untrained().preprocessing};
  const auto executor = open_mode(mode, setup.device, tasks_for(setup.parameters.text("model")),
                                  setup.parameters, {});
  const Interrupt::Watch watch{setup.interrupt, *executor};
  const auto model = learner.train(*executor);
  return score(filtered(mapper.map(*executor, *model), setup), split, dataset);
}

}  // namespace

Metrics repeat_trials(const Setup& setup, const std::string& mode) {
  const Dataset& dataset = *setup.dataset;
  const std::int64_t trials = setup.parameters.integer("trials");
  trace::Table each{.title = "Each trial",
                    .columns = {"Split seed", "Seed", "Overall", "Average", "Kappa", "Mean F1"}};
  std::map<std::string, std::vector<double>> totals;
  std::map<ClassId, std::vector<double>> by_class;
  std::vector<std::uint8_t> first_uses;
  bool splits_differ = false;
  for (std::int64_t trial = 0; trial < trials; ++trial) {
    const auto seed = [&](const char* name) {
      return std::to_string((setup.parameters.integer(name) + trial) % 1'000'000'001);
    };
    const Parameters parameters =
        setup.parameters.with({{"seed", seed("seed")}, {"split-seed", seed("split-seed")}});
    TrialProgress progress{setup.sink, trial, trials};
    learning::Split split = split_for(dataset, parameters);
    const learning::Scores scores = score_trial(
        {setup.device, parameters, &dataset, progress, setup.interrupt, setup.experiment}, split,
        mode);
    if (scores.total() == 0) {
      throw InputError{fmt::format(
          "Trial {} has no test pixel in its split ({}). Label more ground, or set trials to 1.",
          trial + 1, split.description)};
    }
    splits_differ = splits_differ || (trial > 0 && split.uses != first_uses);
    if (trial == 0) {
      first_uses = std::move(split.uses);
    }
    for (const auto& [name, value] : scores.metrics()) {
      totals[name].push_back(value);
    }
    for (const ClassId id : scores.tested_classes()) {
      by_class[id].push_back(scores.f1(id));
    }
    each.rows.push_back({seed("split-seed"), seed("seed"), learning::percent(scores.overall()),
                         learning::percent(scores.average()), fmt::format("{:.4f}", scores.kappa()),
                         learning::percent(scores.mean_f1())});
  }

  trace::Table table{
      .title = "Trials",
      .columns = {"Score", "Mean", "Deviation", "Trials"},
      .note = fmt::format("The sample standard deviation over {} trials of {}, {}.", trials,
                          setup.parameters.text("model"),
                          splits_differ ? "each with its own split and seed"
                                        : "all on the same split, so that only the seed differs")};
  Metrics metrics;
  const auto add = [&](const std::string& label, const std::vector<double>& values, bool share) {
    const learning::MeanAndDeviation spread = learning::spread_of(values);
    const auto words = [&](double value) {
      return share ? learning::percent(value) : fmt::format("{:.4f}", value);
    };
    table.rows.push_back(
        {label, words(spread.mean), words(spread.deviation), std::to_string(values.size())});
    return spread;
  };
  for (const MetricInfo& info : learning::accuracy_metrics({})) {
    const learning::MeanAndDeviation spread =
        add(info.label, totals.at(info.name), !info.unit.empty());
    metrics[fmt::format("mean[{}]", info.name)] = spread.mean;
    metrics[fmt::format("deviation[{}]", info.name)] = spread.deviation;
  }
  const learning::ClassNames names = learning::class_names(dataset);
  for (const auto& [id, values] : by_class) {
    add("F1 of " + learning::name_in(names, id), values, true);
  }
  setup.sink.send(std::move(table));
  setup.sink.send(std::move(each));
  return metrics;
}

}  // namespace cagtp::experiments::classification
