#pragma once

#include <vector>

#include "engine/experiments/experiment.hpp"
#include "engine/experiments/kmeans/points.hpp"

namespace cagtp::experiments::clustering {

std::vector<ParameterInfo> spectral_parameters();

struct Input {
  Points points;
  std::size_t others;  // the neighbours of a point, apart from itself
  int k;               // 0 if the run ends with the neighbours
};

/// Throws InputError if the parameters do not suit the dataset, or the work would not fit.
Input input_of(const Setup& setup);

}  // namespace cagtp::experiments::clustering
