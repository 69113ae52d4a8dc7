#include "engine/experiments/dense/sweep.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/experiments/trial.hpp"

namespace cagtp::experiments::dense {
namespace {

constexpr Repeats repeats{.least = 3, .most = 7, .seconds = 0.3};

class NoSink final : public trace::Sink {
 public:
  void send(trace::Event /*event*/) override {}
};

}  // namespace

ParameterInfo sweep_parameter() {
  return choice_parameter("sweep", "Sweep sizes", {"off", "on"},
                          "Also times every chosen mode at sizes that double up to n.");
}

void sweep_sizes(const Setup& setup, const std::string& experiment, std::int64_t least,
                 const std::vector<std::string>& modes) {
  if (setup.parameters.text("sweep") != "on") {
    return;
  }
  trace::Plot plot{.title = "Speed by size",
                   .x_label = "Size n",
                   .y_label = "Speed (GFLOP/s)",
                   .log_x = true,
                   .log_y = true,
                   .note =
                       "Median of checked runs on generated inputs. Dispatch limits the small "
                       "sizes, and the task code the large ones."};
  for (const auto& mode : modes) {
    plot.series.push_back({.name = mode});
  }
  const std::int64_t most = setup.parameters.integer("n");
  for (std::int64_t step = least, n = 0; n < most; step *= 2) {
    n = std::min(step, most);
    setup.sink.send(trace::Progress{fmt::format("Sweeping n = {}", n),
                                    static_cast<double>(n) / static_cast<double>(2 * most)});
    trace::Settings settings{.experiment = experiment, .parameters = setup.parameters.all()};
    settings.device = setup.device.id();
    settings.parameters["n"] = std::to_string(n);
    Choice choice{settings};
    choice.device = setup.device;
    NoSink quiet;
    Trial trial{std::move(choice), nullptr, quiet, setup.interrupt};
    trial.measure(modes, repeats);
    for (trace::Series& series : plot.series) {
      const trace::ModeResult result = trial.result(series.name);
      if (!result.verified) {
        throw Error{fmt::format("At n = {}, {} is wrong: {}", n, series.name, result.problem)};
      }
      series.x.push_back(static_cast<double>(n));
      series.y.push_back(result.metrics.at("operations") / result.seconds * 1e-9);
    }
    setup.sink.send(plot);
  }
}

}  // namespace cagtp::experiments::dense
