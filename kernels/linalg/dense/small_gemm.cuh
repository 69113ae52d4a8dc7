#pragma once

#include "kernels/linalg/dense/copy.cuh"
#include "kernels/linalg/dense/small_gemm.hpp"

namespace cagtp::kernels::dense {

/// Starts the copy of one slice: A as [k][row], and B as [column][k] with a pack of padding after
/// each thread's `Columns`, which keeps the threads in different banks.
template <int Columns, class T>
__device__ void read_small_slice(T* slice, const Product<T>& pass, int first, int thread) {
  using Task = SmallGemm<T>;
  constexpr int size = pack_size<T>;
  constexpr int packs = Task::most_lines / size;
  constexpr int k_at_once = Task::threads / packs;
  if (first < pass.depth) {
    if (const int row = thread % packs * size; row < pass.rows) {
#pragma unroll
      for (int step = 0; step < Task::slice_depth; step += k_at_once) {
        const int k = step + thread / packs;
        start_copy<Pack<T>>(slice + k * Task::most_lines + row,
                            pass.a.data + ((first + k) * pass.a.stride + row),
                            first + k < pass.depth);
      }
    }
    const int k = thread % 4 * size;
#pragma unroll
    for (int step = 0; step < Task::most_lines; step += Task::threads / 4) {
      if (const int column = step + thread / 4; column < pass.columns && first + k < pass.depth) {
        start_copy<Pack<T>>(
            slice + Task::a_values + column * Task::slice_depth + column / Columns * size + k,
            pass.b.data + (column * pass.b.stride + first + k), true);
      }
    }
  }
  close_copies();
}

/// Each thread sums `Packs` packs of rows by `Columns` columns. The threads are laid over C as its
/// shape requires, so that those left over are whole warps, which cost nothing.
///
/// `describe` gives the pass anew at each use, so that in a pool it stays in shared memory and
/// leaves the registers to the sums.
template <int Packs, int Columns, class T, class Block, class Describe>
__device__ __forceinline__ void multiply_small(Block& block, Describe describe) {
  using Task = SmallGemm<T>;
  constexpr int size = pack_size<T>;
  struct alignas(8) Run {
    T at[size / 2];
  };
  T* const slices = block.template shared<T>();
  const int thread = fresh_thread(block);
  const bool overlaps = shared_bytes_given() >= Task::shared_bytes;
#pragma unroll 1
  for (int place = 0; overlaps && place + 1 < slices_in_flight; ++place) {
    read_small_slice<Columns>(slices + place * Task::slice_values, describe(),
                              place * Task::slice_depth, thread);
  }
  const int down = pieces(describe().rows, Packs * size);
  const int group = thread / down;
  const int row = (thread - group * down) * size;
  const int column = group * Columns;

  Pack<T> sums[Columns][Packs] = {};
  int place = 0;
#pragma unroll 1
  for (int first = 0; first < describe().depth; first += Task::slice_depth) {
    await_copies<slices_in_flight - 2>();
    block.sync();
    const Product<T> pass = describe();
    // With room for one slice, the block reads the one that it is about to use.
    const int ahead = overlaps ? slices_in_flight - 1 : 0;
    read_small_slice<Columns>(slices + (place == 0 ? ahead : place - 1) * Task::slice_values, pass,
                              first + ahead * Task::slice_depth, thread);
    if (!overlaps) {
      await_copies<0>();
      block.sync();
    }
    const T* a = slices + place * Task::slice_values + row;
    const T* b = a - row + Task::a_values + column * Task::slice_depth + group * size;
    const int depth = column < pass.columns ? min(Task::slice_depth, pass.depth - first) : 0;
#pragma unroll 1
    for (int k = 0; k < depth; k += size, a += size * Task::most_lines, b += size) {
#pragma unroll
      for (int half = 0; half < size; half += size / 2) {
        Run right[Columns];
#pragma unroll
        for (int j = 0; j < Columns; ++j) {
          right[j] = *reinterpret_cast<const Run*>(b + j * Task::slice_depth + half);
        }
#pragma unroll
        for (int step = 0; step < size / 2; ++step) {
#pragma unroll
          for (int i = 0; i < Packs; ++i) {
            const Pack<T> left = pack_at(a + (half + step) * Task::most_lines + i * down * size);
#pragma unroll
            for (int j = 0; j < Columns * size; ++j) {
              sums[j / size][i].at[j % size] += left.at[j % size] * right[j / size].at[step];
            }
          }
        }
      }
    }
    place = overlaps && place + 1 < slices_in_flight ? place + 1 : 0;
  }
  const Product<T> pass = describe();
#pragma unroll
  for (int j = 0; j < Columns; ++j) {
#pragma unroll
    for (int i = 0; i < Packs; ++i) {
      if (const int at = row + i * down * size; at < pass.rows && column + j < pass.columns) {
        pack_at(pass.c + ((column + j) * pass.stride + at)) = sums[j][i];
      }
    }
  }
}

template <class T>
template <class Block>
__device__ void SmallGemm<T>::run(Block& block) const {
  constexpr int size = pack_size<T>;
#pragma unroll 1
  for (int row = 0; row < rows; row += most_lines) {
    const int height = min(most_lines, rows - row);
    const int widest = min(most_lines, threads / pieces(height, 2 * size) * 8);
#pragma unroll 1
    for (int column = 0; column < columns; column += widest) {
      if (row + column > 0) {
        block.sync();
      }
      // The smallest share a thread that still covers the pass keeps the most warps at work.
      const auto pass = [&] { return product().part(row, column, most_lines, widest); };
      const int quads = pieces(pass().columns, 4);
      if (pieces(height, size) * quads <= threads) {
        multiply_small<1, 4, T>(block, pass);
      } else if (pieces(height, 2 * size) * quads <= threads) {
        multiply_small<2, 4, T>(block, pass);
      } else {
        multiply_small<2, 8, T>(block, pass);
      }
    }
  }
}

}  // namespace cagtp::kernels::dense
