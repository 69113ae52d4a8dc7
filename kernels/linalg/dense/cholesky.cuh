#pragma once

#include "kernels/linalg/dense/cholesky.hpp"
#include "kernels/linalg/dense/product.cuh"
#include "kernels/warp.hpp"

namespace cagtp::kernels::dense {

/// A tile in shared memory, by columns, and a factor for each column.
template <class T>
struct HeldTile {
  T at[panel_width][panel_width + pack_size<T>];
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

/// About 1 / x, and exactly a power of two.
__device__ inline double inverse_magnitude(double x) {
  return __hiloint2double(max(0x7fe00000 - (__double2hiint(x) & 0x7ff00000), 0x00100000), 0);
}
__device__ inline float inverse_magnitude(float x) {
  return __int_as_float(max(0x7f000000 - (__float_as_int(x) & 0x7f800000), 0x00800000));
}

/// Two columns, of which the second still lacks the first's update. Its pivot comes from their
/// determinant, scaled against overflow, so that the two reciprocals do not wait for each other.
template <class T>
struct ColumnPair {
  __device__ ColumnPair(const HeldTile<T>& held, int even)
      : first{held.at[even]}, second{held.at[even + 1]} {
    const T corner = first[even];
    const T below = first[even + 1];
    const T scale = inverse_magnitude(corner);
    first_inverse = reciprocal(corner);
    weight = below * first_inverse;
    second_inverse = corner * scale *
                     reciprocal(fma(corner * scale, second[even + 1], -(below * scale) * below));
  }
  [[nodiscard]] __device__ T updated(int row) const {
    return fma(-weight, first[row], second[row]);
  }

  const T* first;
  const T* second;
  T first_inverse;
  T second_inverse;
  T weight;
};

template <class T>
__device__ T inverse_pivot(const HeldTile<T>& held, int column) {
  const ColumnPair pair{held, column - column % 2};
  return column % 2 == 0 ? pair.first_inverse : pair.second_inverse;
}

/// Threads form a 16 × 16 grid, each with every 16th row and column in its registers. Columns are
/// passed round two to a barrier, and are scaled only at the end, which keeps the square roots out
/// of the chain from column to column.
template <class T>
template <class Block>
__device__ void Potrf<T>::run(Block& block) const {
  constexpr int side = 16;
  constexpr int share = panel_width / side;
  const Product<T> own = this->update();
  HeldTile<T>& held = hold_updated(block, own);
  const int thread = fresh_thread(block);
  const int first_row = thread % side;
  const int first_column = thread / side;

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
    for (int step = 0; step < side; step += 2) {
      if (first_column / 2 == step / 2) {
#pragma unroll
        for (int i = part; i < share; ++i) {
          held.at[first_column + side * part][first_row + side * i] = mine[part][i];
        }
      }
      block.sync();
      const ColumnPair pair{held, side * part + step};
#pragma unroll
      for (int j = part; j < share; ++j) {
        const T first_weight = pair.first[first_column + side * j] * pair.first_inverse;
        const T second_weight = pair.updated(first_column + side * j) * pair.second_inverse;
#pragma unroll
        for (int i = j; i < share; ++i) {
          mine[j][i] -= pair.first[first_row + side * i] * first_weight;
          mine[j][i] -= pair.updated(first_row + side * i) * second_weight;
        }
      }
    }
  }

  const int j = thread / 4;
  const T inverse = inverse_pivot(held, j);
  if (!is_pivot(inverse)) {
    int first_bad = 0;
#pragma unroll 1
    while (is_pivot(inverse_pivot(held, first_bad))) {
      ++first_bad;
    }
    block.fail(bad_pivot, this->column * panel_width + first_bad);
    return;
  }
  const ColumnPair pair{held, j - j % 2};
  const T diagonal = rsqrt(inverse);
  const T scale = diagonal * inverse;
#pragma unroll
  for (int step = 0; step < panel_width; step += 4 * pack_size<T>) {
    const int i = step + thread % 4 * pack_size<T>;
    Pack<T> pack;
#pragma unroll
    for (int e = 0; e < pack_size<T>; ++e) {
      const T value = j % 2 == 0 ? pair.first[i + e] : pair.updated(i + e);
      pack.at[e] = i + e > j ? value * scale : i + e == j ? diagonal : T{0};
    }
    if (i + pack_size<T> > j) {
      pack_at(own.c + std::ptrdiff_t{j} * own.stride + i) = pack;
    }
  }
}

template <class T>
struct alignas(2 * sizeof(T)) RowPair {
  T at[2];
};

/// Adds column `from`, weighted, to a lane's pack of columns.
template <class T>
__device__ void add_weighted(RowPair<T> (&to)[pack_size<T>], const RowPair<T>& from,
                             const T* weights) {
  const Pack<T> own = pack_at(weights);
#pragma unroll
  for (int e = 0; e < pack_size<T>; ++e) {
    to[e].at[0] += from.at[0] * own.at[e];
    to[e].at[1] += from.at[1] * own.at[e];
  }
}

template <class T>
__device__ RowPair<T> from_lane(const RowPair<T>& own, int lane) {
  return {{__shfl_sync(all_lanes, own.at[0], lane, 4), __shfl_sync(all_lanes, own.at[1], lane, 4)}};
}

/// Substitution. Four lanes share two rows, a pack of every span of columns each, and hand each
/// other one column after another. `held` has the weights, so a step is one multiply-add deep.
template <class T, int Packs>
__device__ __forceinline__ void substitute(RowPair<T> (&x)[Packs][pack_size<T>],
                                           const HeldTile<T>& held, int thread) {
  constexpr int size = pack_size<T>;
  constexpr int span = 4 * size;
  const int first = thread % 4 * size;
#pragma unroll
  for (int part = 0; part < Packs; ++part) {
    const auto* const weights = &held.at[part * span];
    if constexpr (has_tensor_cores<T>) {
      // Column by column only within the span, whose last column has none to its right.
#pragma unroll
      for (int j = 0; j + 1 < span; ++j) {
        const RowPair<T> column =
            j + 2 < span ? from_lane(x[part][j % size], j / size) : x[part][0];
        add_weighted(x[part], column, &weights[j][part * span + first]);
      }
#pragma unroll
      for (int p = part + 1; p < Packs; ++p) {
        const int row = p * span + thread % 32 / 4;
        tensor_add(x[p], x[part], {weights[first][row], weights[first + 1][row]});
      }
    } else {
#pragma unroll 1
      for (int lane = 0; lane < 4; ++lane) {
#pragma unroll
        for (int e = 0; e < size; ++e) {
          const RowPair<T> column = from_lane(x[part][e], lane);
#pragma unroll
          for (int p = part; p < Packs; ++p) {
            add_weighted(x[p], column, &weights[lane * size + e][p * span + first]);
          }
        }
      }
    }
  }
}

/// The weights are the factor's columns over their diagonals, negated, and 0 from the diagonal up.
/// The solution is divided by those diagonals only at the end.
template <class T>
template <class Block>
__device__ void Trsm<T>::run(Block& block) const {
  constexpr int size = pack_size<T>;
  constexpr int span = 4 * size;
  constexpr int packs = panel_width / span;
  const Product<T> own = this->update();
  const int thread = fresh_thread(block);
  const int group = thread / 4;
  const int first = thread % 4 * size;

  const T* const source =
      this->tile(this->column, this->column) + std::ptrdiff_t{group} * own.stride;
  const T diagonal = source[group];
  Pack<T> factor[packs];
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    factor[p] = p * span + first + size > group ? pack_at(source + p * span + first) : Pack<T>{};
  }

  HeldTile<T>& held = hold_updated(block, own);
  const bool solves = group < panel_width / 2;
  RowPair<T> x[packs][size];
  if (solves) {
#pragma unroll
    for (int j = 0; j < packs * size; ++j) {
      x[j / size][j % size] = *reinterpret_cast<const RowPair<T>*>(
          &held.at[j / size * span + first + j % size][2 * group]);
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
      factor[p].at[e] = p * span + first + e > group ? -factor[p].at[e] * inverse : T{0};
    }
    pack_at(&held.at[group][p * span + first]) = factor[p];
  }
  block.sync();
  if (!solves) {
    return;
  }
  substitute(x, held, thread);
#pragma unroll
  for (int j = 0; j < packs * size; ++j) {
    const int at = j / size * span + first + j % size;
    const RowPair<T>& rows = x[j / size][j % size];
    *reinterpret_cast<RowPair<T>*>(own.c + std::ptrdiff_t{at} * own.stride + 2 * group) = {
        {rows.at[0] * held.scale[at], rows.at[1] * held.scale[at]}};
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
