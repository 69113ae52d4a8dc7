#pragma once

#include <string>
#include <vector>

#include "engine/harness/experiment.hpp"

namespace cagtp::dense {

ParameterInfo sweep_parameter();

/// If `sweep` is on: times the experiment in each mode on generated inputs, with `n` doubling from
/// `least` up to its own value, and plots the rates that its metric `operations` gives.
void sweep_sizes(const Setup& setup, std::int64_t least, const std::vector<std::string>& modes);

}  // namespace cagtp::dense
