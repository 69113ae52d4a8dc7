#pragma once

#include <string>
#include <vector>

#include "engine/datasets/split.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::classification {

/// One of the choices that the `compare` parameter lists.
struct Alternative {
  std::string name;
  Parameters parameters;
};

/// The parameters as they are, and then each listed choice; none without a list. Throws InputError.
std::vector<Alternative> alternatives_of(const Parameters& parameters, std::size_t bands);

/// Trains each on three quarters of the training pixels, scores it on the other quarter, and times
/// it in this mode. Test pixels play no part. Sends a table, and returns the figures.
Metrics compare_alternatives(const Setup& setup, const std::vector<Alternative>& alternatives,
                             learning::Split split, const std::string& mode);

}  // namespace cagtp::experiments::classification
