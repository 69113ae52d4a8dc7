#include "engine/experiments/sparse/sweep.hpp"

#include <fmt/core.h>

#include "engine/experiments/trial.hpp"

namespace cagtp::experiments::sparse {
namespace {

/// A point's own plots and pictures would replace those of the run that is being watched.
class Discard final : public trace::Sink {
 public:
  void send(trace::Event /*event*/) override {}
};

}  // namespace

std::vector<Swept> run_sweep(const Setup& setup, const Sweep& sweep,
                             const std::vector<std::string>& modes) {
  std::vector<Swept> swept;
  swept.reserve(modes.size());
  for (const auto& mode : modes) {
    swept.push_back({mode, {}});
  }
  trace::Settings settings{
      .experiment = sweep.experiment, .device = setup.device.id(), .parameters = sweep.changes};
  settings.parameters.insert(setup.parameters.all().begin(), setup.parameters.all().end());
  const std::shared_ptr<const Dataset> borrowed{std::shared_ptr<void>{}, sweep.dataset};
  Discard discard;
  for (std::size_t i = 0; i < sweep.values.size(); ++i) {
    const std::string value = fmt::format("{:.0f}", sweep.values[i]);
    setup.sink.send(
        trace::Progress{fmt::format("Sweeping: {} = {}", sweep.parameter, value),
                        static_cast<double>(i) / static_cast<double>(sweep.values.size())});
    settings.parameters[sweep.parameter] = value;
    Trial trial{Choice{settings}, borrowed, discard, setup.interrupt};
    trial.measure(modes, {.least = 1, .most = 3, .seconds = 0.3});
    for (auto& [mode, results] : swept) {
      if (const auto& result = results.emplace_back(trial.result(mode)); !result.verified) {
        throw Error{fmt::format("{} with {} = {} in mode {}: {}", sweep.experiment, sweep.parameter,
                                value, mode, result.problem)};
      }
    }
  }
  return swept;
}

}  // namespace cagtp::experiments::sparse
