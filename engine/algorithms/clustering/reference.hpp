#pragma once

#include <string>

#include "engine/algorithms/clustering/lloyd.hpp"

namespace cagtp::clustering {

struct Verdict {
  double inertia = 0;  // of the labels about their means
  int clusters = 0;    // that have points
  std::string problem;
};

/// In FP64, of rows as Points has them.
double exact_squared_distance(const float* point, const float* other, std::size_t stride);

/// Does the last round again in plain FP64 code that shares nothing with the tasks: each label must
/// be a nearest centre, each centre the mean of its points, and the inertia must never have risen.
/// It is collective.
Verdict verify(const Points& points, const Clustering& clustering, const Share& share = {});

}  // namespace cagtp::clustering
