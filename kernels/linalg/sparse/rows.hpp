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

}  // namespace cagtp::kernels::sparse
