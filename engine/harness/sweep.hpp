#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/harness/trial_runner.hpp"

namespace cagtp {

/// Runs a setup's experiment again for each value of one parameter.
struct Sweep {
  std::string parameter;
  std::vector<double> values;
  std::map<std::string, std::string> changes = {};  // to the other parameters
  const Dataset* dataset = nullptr;
  Repeats repeats = {.least = 1, .most = 3, .seconds = 0.3};
};

/// A mode's checked results, one per value.
struct Swept {
  std::string mode;
  std::vector<trace::ModeResult> results;
};

/// Throws Error if a result is wrong.
std::vector<Swept> run_sweep(const Setup& setup, const Sweep& sweep,
                             const std::vector<std::string>& modes);

/// Adds a curve per mode to `plot`, and sends it after each value. Fails as `run_sweep` does.
void plot_sweep(const Setup& setup, const Sweep& sweep, const std::vector<std::string>& modes,
                trace::Plot plot, const std::function<double(const trace::ModeResult&)>& y_of);

}  // namespace cagtp
