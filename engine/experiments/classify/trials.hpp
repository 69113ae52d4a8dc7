#pragma once

#include <string>

#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::classification {

/// Trains and scores as often as `trials` says, counting up from the run's two seeds. Sends a table
/// of the scores' means and deviations, and returns them.
Metrics repeat_trials(const Setup& setup, const std::string& mode);

}  // namespace cagtp::experiments::classification
