#pragma once

#include <string>
#include <vector>

#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::mix {

/// Plots each mode's time against the rows of a generated matrix.
void sweep_size(const Setup& setup, const std::vector<std::string>& modes);

/// Plots each kind's 99th percentile against the arrival rate: for each mode, and for one pool
/// variant with each kind put first.
void sweep_rate(const Setup& setup, const std::vector<std::string>& modes);

}  // namespace cagtp::experiments::mix
