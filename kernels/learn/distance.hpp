#pragma once

#include <cstddef>

namespace cagtp::kernels {

/// On the CPU: squared distances from `point` to each of `count` rows. `stride`, the length of all
/// of them, is a multiple of 8.
void squared_distances(const float* point, const float* rows, std::size_t count, std::size_t stride,
                       float* distances);

/// On the CPU: sum += row, over `stride` values.
void add_row(float* sum, const float* row, std::size_t stride);

}  // namespace cagtp::kernels
