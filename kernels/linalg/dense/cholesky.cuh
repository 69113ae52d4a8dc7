#pragma once

#include "kernels/linalg/dense/cholesky.hpp"
#include "kernels/linalg/dense/product.cuh"

namespace cagtp::kernels::dense {

/// A tile in shared memory, by columns, and a factor for each column.
template <class T>
struct HeldTile {
  T at[panel_width][panel_width + 8];
  T scale[panel_width];
};
static_assert(sizeof(HeldTile<double>) <= least_shared_bytes);

/// Leaves the updated tile in shared memory, for all threads to read.
template <class T, class Block>
__device__ __forceinline__ HeldTile<T>& hold_updated(Block& block, const Product<T>& update) {
  HeldTile<T>& held = *block.template shared<HeldTile<T>>();
  compute_tile<panel_width, panel_width, true>(
      block, update,
      [&](int row, int column, const Pack<T>& pack) { pack_at(&held.at[column][row]) = pack; });
  block.sync();
  return held;
}

/// Within a unit in the last place. A division would also test for its rare cases, and every
/// column of the matrix waits for this.
__device__ inline double reciprocal(double x) {
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);
  return fma(fma(error, error, error), guess, guess);
}
__device__ inline float reciprocal(float x) { return __frcp_rn(x); }

template <class T>
__device__ bool is_pivot(T value) {
  return value > 0 && isfinite(value);
}

/// Threads form a 16 × 16 grid, each with every 16th row and column in its registers. A column is
/// passed round as soon as it is final, and is scaled only at the end, which keeps the square roots
/// out of the chain from column to column.
template <class T>
template <class Block>
__device__ void Potrf<T>::run(Block& block) const {
  constexpr int side = 16;
  constexpr int share = panel_width / side;
  const Product<T> own = this->update();
  HeldTile<T>& held = hold_updated(block, own);
  const int first_row = block.thread() % side;
  const int first_column = block.thread() / side;

  T mine[share][share];
#pragma unroll
  for (int j = 0; j < share; ++j) {
#pragma unroll
    for (int i = j; i < share; ++i) {
      mine[j][i] = held.at[first_column + side * j][first_row + side * i];
    }
  }
#pragma unroll
  for (int part = 0; part < share; ++part) {
#pragma unroll 1
    for (int step = 0; step < side; ++step) {
      T* const passed = held.at[side * part + step];
      if (first_column == step) {
#pragma unroll
        for (int i = part; i < share; ++i) {
          passed[first_row + side * i] = mine[part][i];
        }
      }
      block.sync();
      const T inverse = reciprocal(passed[side * part + step]);
#pragma unroll
      for (int j = part; j < share; ++j) {
        const T weight = passed[first_column + side * j] * inverse;
#pragma unroll
        for (int i = j; i < share; ++i) {
          mine[j][i] -= passed[first_row + side * i] * weight;
        }
      }
    }
  }

  const int j = block.thread() / 4;
  const T pivot = held.at[j][j];
  if (!is_pivot(pivot)) {
    int first_bad = 0;
    while (is_pivot(held.at[first_bad][first_bad])) {
      ++first_bad;
    }
    block.fail(bad_pivot, this->column * panel_width + first_bad);
    return;
  }
  const T scale = rsqrt(pivot);
#pragma unroll
  for (int step = 0; step < panel_width; step += 4 * pack_size<T>) {
    const int i = step + block.thread() % 4 * pack_size<T>;
    Pack<T> pack = pack_at(&held.at[j][i]);
#pragma unroll
    for (int e = 0; e < pack_size<T>; ++e) {
      pack.at[e] = i + e >= j ? pack.at[e] * scale : T{0};
    }
    pack_at(own.c + std::ptrdiff_t{j} * own.stride + i) = pack;
  }
}

/// Substitution. Four lanes share two rows, and hand each other one column after another. The
/// factor's columns are divided by their diagonals beforehand, so a step is one multiply-add deep.
template <class T>
template <class Block>
__device__ void Trsm<T>::run(Block& block) const {
  constexpr int size = pack_size<T>;
  constexpr int span = 4 * size;
  constexpr int packs = panel_width / span;
  const Product<T> own = this->update();
  const int group = block.thread() / 4;
  const int first = block.thread() % 4 * size;

  const T* const source =
      this->tile(this->column, this->column) + std::ptrdiff_t{group} * own.stride;
  const T diagonal = source[group];
  Pack<T> factor[packs];
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    factor[p] = pack_at(source + p * span + first);
  }

  HeldTile<T>& held = hold_updated(block, own);
  const bool solves = group < panel_width / 2;
  T x[packs * size][2];
  if (solves) {
#pragma unroll
    for (int j = 0; j < packs * size; ++j) {
      const T* const pair = &held.at[j / size * span + first + j % size][2 * group];
      x[j][0] = pair[0];
      x[j][1] = pair[1];
    }
  }
  block.sync();
  const T inverse = reciprocal(diagonal);
  if (first == 0) {
    held.scale[group] = inverse;
  }
#pragma unroll
  for (int p = 0; p < packs; ++p) {
#pragma unroll
    for (int e = 0; e < size; ++e) {
      factor[p].at[e] = p * span + first + e > group ? factor[p].at[e] * inverse : T{0};
    }
    pack_at(&held.at[group][p * span + first]) = factor[p];
  }
  block.sync();
  if (!solves) {
    return;
  }

#pragma unroll
  for (int part = 0; part < packs; ++part) {
#pragma unroll 1
    for (int lane = 0; lane < 4; ++lane) {
#pragma unroll
      for (int e = 0; e < size; ++e) {
        const T upper = __shfl_sync(0xffffffffU, x[part * size + e][0], lane, 4);
        const T lower = __shfl_sync(0xffffffffU, x[part * size + e][1], lane, 4);
#pragma unroll
        for (int p = part; p < packs; ++p) {
          const Pack<T> weights =
              pack_at(&held.at[part * span + lane * size + e][p * span + first]);
#pragma unroll
          for (int w = 0; w < size; ++w) {
            x[p * size + w][0] -= upper * weights.at[w];
            x[p * size + w][1] -= lower * weights.at[w];
          }
        }
      }
    }
  }
  struct alignas(2 * sizeof(T)) Pair {
    T upper;
    T lower;
  };
#pragma unroll
  for (int j = 0; j < packs * size; ++j) {
    const int at = j / size * span + first + j % size;
    const T scale = held.scale[at];
    *reinterpret_cast<Pair*>(own.c + std::ptrdiff_t{at} * own.stride + 2 * group) = {
        x[j][0] * scale, x[j][1] * scale};
  }
}

template <class T>
template <class Block>
__device__ void Gemm<T>::run(Block& block) const {
  multiply_tile<panel_width, panel_width>(block, this->update());
}

template <class T>
template <class Block>
__device__ void Trailing<T>::run(Block& block) const {
  multiply_tile<width, width>(block, wide_update());
}

}  // namespace cagtp::kernels::dense
