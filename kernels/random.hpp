#pragma once

#include <cstdint>

#include "kernels/task.hpp"

/// SplitMix64, which gives the same numbers with every compiler and on both devices.
namespace cagtp::kernels {

/// Its finaliser: a permutation in which each bit depends on all the others.
CAGTP_HOST_DEVICE constexpr std::uint64_t scrambled(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// The number at `place`, from 0, of that seed's sequence. It needs none of those before it.
CAGTP_HOST_DEVICE constexpr std::uint64_t split_mix(std::uint64_t seed, std::uint64_t place) {
  return scrambled(seed + (place + 1) * 0x9e3779b97f4a7c15U);
}

}  // namespace cagtp::kernels
