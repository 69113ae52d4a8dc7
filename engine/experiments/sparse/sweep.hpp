#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/experiments/experiment.hpp"

namespace cagtp::experiments::sparse {

/// Runs an experiment again for each value of one parameter.
struct Sweep {
  std::string experiment;
  std::string parameter;
  std::vector<double> values;
  std::map<std::string, std::string> changes = {};  // to the other parameters
  const Dataset* dataset = nullptr;
};

/// A mode's checked results, one a value.
struct Swept {
  std::string mode;
  std::vector<trace::ModeResult> results;
};

/// Throws Error if a result is wrong.
std::vector<Swept> run_sweep(const Setup& setup, const Sweep& sweep,
                             const std::vector<std::string>& modes);

}  // namespace cagtp::experiments::sparse
