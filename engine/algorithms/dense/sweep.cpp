#include "engine/algorithms/dense/sweep.hpp"

#include "engine/harness/sweep.hpp"

namespace cagtp::dense {

ParameterInfo sweep_parameter() {
  return choice_parameter("sweep", "Sweep sizes", {"off", "on"},
                          "Also times every chosen mode at sizes that double up to n.");
}

void sweep_sizes(const Setup& setup, std::int64_t least, const std::vector<std::string>& modes) {
  if (setup.parameters.text("sweep") != "on") {
    return;
  }
  Sweep sweep{.parameter = "n", .repeats = {.least = 3, .most = 7, .seconds = 0.3}};
  const std::int64_t most = setup.parameters.integer("n");
  for (std::int64_t n = least; n < most; n *= 2) {
    sweep.values.push_back(static_cast<double>(n));
  }
  sweep.values.push_back(static_cast<double>(most));
  plot_sweep(setup, sweep, modes,
             {.title = "Speed by size",
              .x_label = "Size n",
              .y_label = "Speed (GFLOP/s)",
              .log_x = true,
              .log_y = true,
              .note = "Median of checked runs on generated inputs. Dispatch limits the small "
                      "sizes, and the task code the large ones."},
             [](const trace::ModeResult& result) {
               return result.metrics.at("operations") / result.seconds * 1e-9;
             });
}

}  // namespace cagtp::dense
