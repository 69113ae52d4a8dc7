#pragma once

#include <cstdint>

#if defined(__CUDACC__)
/// Reductions by a whole warp. Each group of neighbouring lanes, a power of two in size, gets its
/// result, with the same bits in all. The two orders round differently, so a task that changes
/// from one to the other changes its results.
namespace cagtp::kernels {

inline constexpr unsigned all_lanes = 0xffffffffU;

/// Adds the nearest lanes first. Those less than `first` apart are kept out of each other's sums.
template <class T>
__device__ T sum_near_first(std::uint32_t lanes, T value, std::uint32_t first = 1) {
#pragma unroll
  for (std::uint32_t distance = 1; distance < 32; distance *= 2) {
    if (distance >= first && distance < lanes) {
      value += __shfl_xor_sync(all_lanes, value, static_cast<int>(distance));
    }
  }
  return value;
}

/// Joins the farthest lanes first.
template <int Lanes, class T, class Join>
__device__ T join_far_first(T value, Join join) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value = join(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

template <int Lanes, class T>
__device__ T sum_far_first(T value) {
  return join_far_first<Lanes>(value, [](T a, T b) { return a + b; });
}

}  // namespace cagtp::kernels
#endif
