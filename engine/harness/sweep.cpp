#include "engine/harness/sweep.hpp"

#include <fmt/core.h>

namespace cagtp {
namespace {

/// A point's own plots and pictures would replace those of the run that is being watched.
class Discard final : public trace::Sink {
 public:
  void send(trace::Event /*event*/) override {}
};

/// The result of each mode at one of the sweep's values.
std::vector<trace::ModeResult> measure_point(const Setup& setup, const Sweep& sweep,
                                             std::size_t point,
                                             const std::vector<std::string>& modes) {
  const std::string value = fmt::format("{:.0f}", sweep.values[point]);
  setup.sink.send(
      trace::Progress{fmt::format("Sweeping: {} = {}", sweep.parameter, value),
                      static_cast<double>(point) / static_cast<double>(sweep.values.size())});
  auto changes = sweep.changes;
  changes[sweep.parameter] = value;
  const std::shared_ptr<const Dataset> borrowed{std::shared_ptr<void>{}, sweep.dataset};
  Discard discard;
  TrialRunner trial{RunConfig{setup, changes}, borrowed, discard, setup.interrupt};
  trial.measure(modes, sweep.repeats);
  std::vector<trace::ModeResult> results;
  for (const std::string& mode : modes) {
    if (const auto& result = results.emplace_back(trial.result(mode)); !result.verified) {
      throw Error{fmt::format("{} with {} = {} in mode {}: {}", setup.experiment.info.name,
                              sweep.parameter, value, mode, result.problem)};
    }
  }
  return results;
}

}  // namespace

std::vector<Swept> run_sweep(const Setup& setup, const Sweep& sweep,
                             const std::vector<std::string>& modes) {
  std::vector<Swept> swept(modes.size());
  for (std::size_t point = 0; point < sweep.values.size(); ++point) {
    const auto results = measure_point(setup, sweep, point, modes);
    for (std::size_t m = 0; m < modes.size(); ++m) {
      swept[m].mode = modes[m];
      swept[m].results.push_back(results[m]);
    }
  }
  return swept;
}

void plot_sweep(const Setup& setup, const Sweep& sweep, const std::vector<std::string>& modes,
                trace::Plot plot, const std::function<double(const trace::ModeResult&)>& y_of) {
  plot.series.resize(modes.size());
  for (std::size_t point = 0; point < sweep.values.size(); ++point) {
    const auto results = measure_point(setup, sweep, point, modes);
    for (std::size_t m = 0; m < modes.size(); ++m) {
      plot.series[m].name = modes[m];
      plot.series[m].x.push_back(sweep.values[point]);
      plot.series[m].y.push_back(y_of(results[m]));
    }
    setup.sink.send(plot);
  }
}

}  // namespace cagtp
