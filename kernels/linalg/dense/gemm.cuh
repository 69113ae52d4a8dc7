#pragma once

#include "kernels/linalg/dense/gemm.hpp"
#include "kernels/linalg/dense/product.cuh"

namespace cagtp::kernels::dense {

/// Copies the pieces of a tile's lines that the mirror still lacks. No task waits for another: two
/// that miss a piece both write the same bytes, and `turn` starts them at different pieces.
template <class T, class Block>
__device__ void fill_mirror(Block& block, Operand<T> panel, T* mirror, int* filled, int lines,
                            int depth, int turn) {
  constexpr int piece_depth = Mirror<T>::piece_depth;
  const int count = pieces(depth, piece_depth);
  int& is_filled = *block.template shared<int>();
#pragma unroll 1
  for (int step = 0; step < count; ++step) {
    const int piece = (step + turn) % count;
    volatile int& flag = filled[piece];
    if (block.thread() == 0) {
      is_filled = flag;
      __threadfence();
    }
    block.sync();
    const bool copies = is_filled == 0;
    if (copies) {
      const int piece_k = min(piece_depth, depth - piece * piece_depth);
      const int packs = pieces(panel.k_major ? piece_k : lines, pack_size<T>);
      const int all = packs * (panel.k_major ? lines : piece_k);
      const std::ptrdiff_t first = panel.offset(0, piece * piece_depth);
#pragma unroll 2
      for (int i = block.thread(); i < all; i += block.threads()) {
        const std::ptrdiff_t at =
            first + std::ptrdiff_t{i / packs} * panel.stride + i % packs * pack_size<T>;
        pack_at(mirror + at) = pack_at(panel.data + at);
      }
    }
    block.sync();
    if (copies && block.thread() == 0) {
      __threadfence();
      flag = 1;
    }
  }
}

template <class T>
template <class Block>
__device__ void GemmTile<T>::run(Block& block) const {
  const int number = first_tile + static_cast<int>(block.index());
  Product<T> own = tile(number);
  if (mirrors != nullptr) {
    const Mirrors<T> here = mirrors[block.processor()];
    const int count = pieces(own.depth, Mirror<T>::piece_depth);
    const int row = number % down();
    const int column = number / down();
    T* const a = here.a.data + (own.a.data - product.a.data);
    T* const b = here.b.data + (own.b.data - product.b.data);
    fill_mirror(block, own.a, a, here.a.filled + row * count, own.rows, own.depth, 7 * column);
    fill_mirror(block, own.b, b, here.b.filled + column * count, own.columns, own.depth, row);
    own.a.data = a;
    own.b.data = b;
  }
  own.subtracts = false;  // as a constant, it takes the other case out of the kernel
  if (large) {
    multiply_tile<large_rows, large_columns>(block, own);
  } else {
    multiply_tile<small_tile, small_tile>(block, own);
  }
}

}  // namespace cagtp::kernels::dense
