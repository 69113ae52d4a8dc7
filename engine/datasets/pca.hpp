#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/datasets/samples.hpp"

namespace cagtp::learning {

struct EigenPairs {
  std::vector<double> values;   // ascending
  std::vector<double> vectors;  // [pair][element], each of length 1
};

/// Of a small, dense, symmetric matrix of size × size.
EigenPairs symmetric_eigen(std::span<const double> matrix, std::size_t size);

/// Principal components, the strongest first. An axis's largest element is positive.
struct Pca {
  std::vector<double> mean;       // of each feature
  std::vector<double> axes;       // [component][feature]; zeros where the data has no more
  std::vector<double> variances;  // along each axis
  double total_variance = 0;

  [[nodiscard]] double project(const float* sample, std::size_t component) const;
};

/// Its cost is cubic in the number of rows or of features, whichever is smaller.
Pca fit_pca(const Samples& samples, std::size_t components, Rows rows = {});

}  // namespace cagtp::learning
