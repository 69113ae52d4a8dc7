#pragma once

#include <cstdint>
#include <vector>

#include "engine/experiments/spectral/search.hpp"

namespace cagtp::clustering {

/// The normalised Laplacian I − M of a neighbour graph. With A holding a 1 for each neighbour,
/// W = (A + Aᵀ) / 2, and D its row sums, M = D^−½ W D^−½. No point is its own neighbour.
struct Laplacian {
  std::vector<std::uint32_t> row_starts;
  std::vector<std::uint32_t> column_of;
  std::vector<double> weights;          // of M
  std::vector<double> root_degrees;     // the diagonal of D^½
  std::vector<std::uint32_t> piece_of;  // the graph's connected pieces, numbered from the largest
  std::size_t pieces = 0;
};

Laplacian laplacian_of(const Lists& lists);

}  // namespace cagtp::clustering
