#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/qualifiers.hpp"

namespace cagtp {

/// What one task contributes to a reduction, or the total. It fills a memory sector.
struct alignas(32) Sums {
  double at[3];

  CAGTP_HOST_DEVICE void operator+=(const Sums& other) {
    at[0] += other.at[0];
    at[1] += other.at[1];
    at[2] += other.at[2];
  }
};

namespace detail {

/// Passes a reduction between a task and the lane that runs it, which sends it with the news that
/// the task has ended. Outside lanes there is none, and the parts go through memory alone.
struct SumsRelay {
  Sums contributed;
  std::uint32_t contributed_to;  // a key; 0 for none
  std::uint32_t gathered_from;
  Sums* gathered;  // what each thread of a warp has added up

  /// Tells reductions apart, in 31 bits.
  CAGTP_HOST_DEVICE static std::uint32_t key_of(const Sums* parts) {
    const std::uintptr_t sector = reinterpret_cast<std::uintptr_t>(parts) / sizeof(Sums);
    return static_cast<std::uint32_t>(sector % INT32_MAX) + 1;
  }
};

/// A thread of a warp takes every 32nd part, and loads this many before it adds any.
inline constexpr std::uint32_t parts_a_lot = 4;

CAGTP_HOST_DEVICE inline void contribute(SumsRelay* relay, Sums* parts, std::uint32_t index,
                                         const Sums& own) {
  parts[index] = own;
  if (relay != nullptr) {
    relay->contributed = own;
    relay->contributed_to = SumsRelay::key_of(parts);
  }
}

/// On a GPU, by a whole warp. The order of the additions is the same with and without a relay.
CAGTP_HOST_DEVICE inline Sums total(const SumsRelay* relay, const Sums* parts,
                                    std::uint32_t count) {
#if defined(__CUDA_ARCH__)
  constexpr std::uint32_t lanes = 32;
  const std::uint32_t lane = threadIdx.x % lanes;
#else
  constexpr std::uint32_t lanes = 1;
  constexpr std::uint32_t lane = 0;
#endif
  Sums sums{};
  if (relay != nullptr && relay->gathered_from == SumsRelay::key_of(parts)) {
    sums = relay->gathered[lane];
  } else {
    for (std::uint32_t first = lane; first < count; first += parts_a_lot * lanes) {
      Sums lot[parts_a_lot];
      for (std::uint32_t k = 0; k < parts_a_lot; ++k) {
        lot[k] = first + k * lanes < count ? parts[first + k * lanes] : Sums{};
      }
      for (const Sums& part : lot) {
        sums += part;
      }
    }
  }
#if defined(__CUDA_ARCH__)
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    sums += {{__shfl_xor_sync(0xffffffffU, sums.at[0], distance),
              __shfl_xor_sync(0xffffffffU, sums.at[1], distance),
              __shfl_xor_sync(0xffffffffU, sums.at[2], distance)}};
  }
#endif
  return sums;
}

}  // namespace detail
}  // namespace cagtp
