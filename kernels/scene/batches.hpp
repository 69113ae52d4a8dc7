#pragma once

#include <cstdint>

#include "kernels/random.hpp"
#include "kernels/scene/sums.hpp"

namespace cagtp::kernels::scene {

/// Where a shuffle of `count` things puts one of them. It permutes the numbers below a power of
/// two, and goes round a cycle until it is back among those below `count`.
CAGTP_HOST_DEVICE inline std::uint32_t shuffled(std::uint32_t place, std::uint32_t count,
                                                std::uint64_t key) {
  // With fewer bits, these rounds would reach too few of the orders.
  const auto bits = static_cast<std::uint32_t>(bits_for(count < 64 ? 64 : count));
  const auto mask = static_cast<std::uint32_t>((std::uint64_t{1} << bits) - 1);
  do {
    for (std::uint32_t round = 0; round < 4; ++round) {
      place = (place * 0x9e3779b1U + static_cast<std::uint32_t>(key >> (10 * round))) & mask;
      place ^= place >> (bits / 2);
    }
  } while (place >= count);
  return place;
}

/// Draws training batches. A batch depends only on the seed and its step.
struct Batches {
  const std::uint32_t* all_pixels;  // [window][neighbour]
  const std::uint16_t* all_labels;
  std::uint32_t* pixels;  // [slot][neighbour]
  std::uint16_t* labels;
  std::uint64_t seed;
  std::uint32_t windows;
  int slots;
  int side;
  bool flips_and_turns;

  /// Fills one slot. Each of `threads` threads does its share.
  CAGTP_HOST_DEVICE void draw(std::uint32_t step, int slot, int thread, int threads) const {
    const int area = side * side;
    if (thread >= area) {
      return;
    }
    const std::uint64_t place = std::uint64_t{step} * slots + slot;
    const std::uint64_t epoch = place / windows;
    const std::uint64_t key = scrambled(scrambled(seed + 1) + epoch);
    const std::uint32_t window =
        shuffled(static_cast<std::uint32_t>(place - epoch * windows), windows, key);
    const std::uint64_t symmetry = flips_and_turns ? scrambled(key + window) : 0;
    const std::uint16_t label = all_labels[window];
    CAGTP_ROLLED
    for (int pixel = thread; pixel < area; pixel += threads) {
      const int row = (symmetry & 1U) != 0 ? side - 1 - pixel / side : pixel / side;
      const int column = (symmetry & 2U) != 0 ? side - 1 - pixel % side : pixel % side;
      const int from = (symmetry & 4U) != 0 ? column * side + row : row * side + column;
      pixels[row_at(slot, area) + pixel] = all_pixels[row_at(window, area) + from];
    }
    if (thread == 0) {
      labels[slot] = label;
    }
  }
};

}  // namespace cagtp::kernels::scene
