#include "engine/algorithms/probes/dispatch.hpp"
#include "engine/experiments/granularity/sweeps.hpp"

namespace cagtp::experiments {
namespace {

/// Its own run is one point of the sweeps: a dispatch of tasks of the chosen length.
class Granularity final : public probes::Dispatch {
 public:
  explicit Granularity(const Setup& setup) : Dispatch{setup, true} {}

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    return sweep_granularity(setup_, batches_, modes);
  }
};

}  // namespace

Experiment granularity() {
  auto length = probes::length_parameter(
      4, "The length of the traced tasks, and of those in the sweeps of batch size and workers.");
  length.minimum = 0.1;
  length.maximum = 1000;
  return {.info = {.name = "granularity",
                   .title = "Granularity",
                   .group = "Dispatch",
                   .summary =
                       "How small can a task be? Sweeps task length, batch size and workers per SM "
                       "in every mode, and tests a model of each mode's time.",
                   .look_for =
                       "Where each curve crosses 50%, and where a plain grid is ahead: large "
                       "batches of even tasks are what the hardware's own scheduler is made for.",
                   .parameters = {probes::tasks_parameter(10'000, 1e8), length},
                   .metrics = {{"shortest_task_us", "Shortest task with 50% efficiency", "µs"},
                               {"*_start_us", "Model of *: start", "µs"},
                               {"*_per_task_us", "Model of *: time per task", "µs"},
                               {"*_growth_us", "Model of *: growth per doubling", "µs"},
                               {"*_gap_us", "Model of *: gap between tasks", "µs"},
                               {"*_model_error", "Model of *: largest error", MetricInfo::share}}},
          .tasks = [](const Parameters&) { return probes::work_tasks(); },
          .shape = [](const Parameters&, int) { return probes::dispatch_shape(); },
          .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
            return std::make_unique<Granularity>(setup);
          },
          .spans_modes = true};
}

}  // namespace cagtp::experiments
