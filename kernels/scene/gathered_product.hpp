#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/scene/work.hpp"

namespace cagtp::kernels::scene {

using Offsets = std::vector<std::ptrdiff_t>;

/// `stride` times each number of the range.
Offsets offsets_of(Range range, int stride);

/// A matrix product on a CPU whose operands are found through tables, so that a convolution needs
/// no copy of its input:
///
///     c[c_rows[i] + j] += Σ a[a_rows[i] + a_depth[k]] × b[b_depth[k] + j]    for j < columns
struct GatheredProduct {
  float* c;
  std::span<const std::ptrdiff_t> c_rows;
  const float* a;
  std::span<const std::ptrdiff_t> a_rows;
  std::span<const std::ptrdiff_t> a_depth;
  const float* b;
  std::span<const std::ptrdiff_t> b_depth;
  int columns;
};

void add(const GatheredProduct& product);

}  // namespace cagtp::kernels::scene
