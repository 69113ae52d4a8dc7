#pragma once

#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::classification {

/// `Experiment::draft`. All labels train but those that the dataset keeps for testing. The quick
/// model is an SVM on a sample of them, in a few principal components.
void draft(const Setup& setup, const trace::Request& request);

}  // namespace cagtp::experiments::classification
