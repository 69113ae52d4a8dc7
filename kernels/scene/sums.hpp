#pragma once

#include "kernels/scene/work.hpp"
#include "kernels/warp.hpp"

// A short task runs most of its instructions once, so a GPU spends more on fetching an unrolled
// loop than it saves.
#if defined(__CUDA_ARCH__)
#define CAGTP_ROLLED _Pragma("unroll 1")
#else
#define CAGTP_ROLLED
#endif

/// Sums by a block of any size, for bodies that serve both devices.
namespace cagtp::kernels::scene {

/// Joins term(0) … term(count - 1). Each warp does all of it, and every thread gets the result.
template <class Block, class Term, class Join>
CAGTP_HOST_DEVICE float join_all(const Block& block, int count, float nothing, Term term,
                                 Join join) {
  constexpr int lanes = lesser(Block::threads(), 32);
  float total = nothing;
  CAGTP_ROLLED
  for (int i = block.thread() % lanes; i < count; i += lanes) {
    total = join(total, term(i));
  }
#if defined(__CUDA_ARCH__)
  total = join_far_first<lanes>(total, join);
#endif
  return total;
}

template <class Block, class Term>
CAGTP_HOST_DEVICE float sum_all(const Block& block, int count, Term term) {
  return join_all(block, count, 0, term, [](float a, float b) { return plus(a, b); });
}

/// Calls finish(column, sum of term(row, column) over the rows), and then syncs the block.
/// Up to `Lanes` adjacent threads share a column.
template <int Lanes, class Block, class Term, class Finish>
CAGTP_HOST_DEVICE void sum_columns(Block& block, int rows, int columns, Term term, Finish finish) {
  constexpr int lanes = lesser(Block::threads(), Lanes);
  // All of a lot's loads are under way before the first is needed.
  constexpr int lot = lanes > 1 ? 8 : 1;
  const int lane = block.thread() % lanes;
  CAGTP_ROLLED
  for (int first = 0; first < columns; first += Block::threads() / lanes) {
    const int column = first + block.thread() / lanes;
    float total = 0;
    CAGTP_ROLLED
    for (int row = lane; row < rows; row += lot * lanes) {
      float terms[lot];
      for (int i = 0; i < lot; ++i) {
        terms[i] = term(lesser(row + i * lanes, rows - 1), lesser(column, columns - 1));
      }
      for (int i = 0; i < lot; ++i) {
        total = plus(total, row + i * lanes < rows ? terms[i] : 0);
      }
    }
#if defined(__CUDA_ARCH__)
    total = sum_far_first<lanes>(total);
#endif
    if (lane == 0 && column < columns) {
      finish(column, total);
    }
  }
  block.sync();
}

}  // namespace cagtp::kernels::scene
