#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/task.hpp"

/// How the threads of a warp share the rows of a CSR matrix.
namespace cagtp::kernels::sparse {

/// Entries that a thread loads before it uses any, so that their latencies overlap.
inline constexpr int depth = 5;

/// Threads per row: the fewest, as a power of two, that take a row of the mean length in one go.
constexpr std::uint32_t lanes_for(std::size_t rows, std::size_t entries) {
  std::uint32_t lanes = 1;
  while (lanes < 32 && rows * lanes * depth < entries) {
    lanes *= 2;
  }
  return lanes;
}

#if defined(__CUDACC__)
inline constexpr unsigned all_lanes = 0xffffffffU;

/// By a whole warp: each group of `lanes` neighbours gets its sum, with the same bits in all.
template <class T>
__device__ T sum_over(std::uint32_t lanes, T value) {
#pragma unroll
  for (std::uint32_t step = 1; step < 32; step *= 2) {
    if (step < lanes) {
      value += __shfl_xor_sync(all_lanes, value, static_cast<int>(step));
    }
  }
  return value;
}
#endif

}  // namespace cagtp::kernels::sparse
