#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/algorithms/clustering/points.hpp"
#include "engine/experiments/spectral/laplacian.hpp"

namespace cagtp::clustering {

/// Eigenvectors cannot place the pieces of a graph beyond its k largest, so these grow by single
/// linkage: the nearest piece joins first. Distances are taken between at most a few thousand
/// points, and the first of each piece. For each piece, returns a point of the large one it joins.
std::vector<std::uint32_t> join_pieces(const Points& points, const Laplacian& graph, std::size_t k);

}  // namespace cagtp::clustering
