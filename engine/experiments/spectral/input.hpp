#pragma once

#include <vector>

#include "engine/algorithms/clustering/points.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::clustering {

std::vector<ParameterInfo> spectral_parameters();

struct Input {
  Points points;
  std::size_t others;  // the neighbours of a point, apart from itself
  int k;               // 0 if the run ends with the neighbours
};

/// Throws InputError if the parameters do not suit the dataset, or the work would not fit.
Input input_of(const Setup& setup);

}  // namespace cagtp::clustering
