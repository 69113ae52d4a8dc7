#pragma once

#include <type_traits>

#include "kernels/linalg/dense/copy.cuh"

/// A tile of C in the registers of a block. `add` multiplies one slice, laid out as [k][line].
/// `for_each` visits the thread's part as visit(row, column, pack), a pack being adjacent rows.
namespace cagtp::kernels::dense {

/// Threads form a 16 × 16 grid, and each sums outer products of its own rows and columns.
template <class T, int Rows, int Columns>
class ScalarSums {
  using Shape = Slice<T, Rows, Columns>;
  static constexpr int size = pack_size<T>;
  static constexpr int span = 16 * size;
  static constexpr int row_packs = Rows / span;
  static constexpr int column_packs = Columns / span;

 public:
  /// A warp is 8 × 4 of the grid, so that each of its loads is one pass over the banks.
  __device__ explicit ScalarSums(int thread)
      : row_{(thread / 32 % 2 * 8 + thread / 2 % 8) * size},
        column_{(thread / 64 * 4 + thread / 16 % 2 * 2 + thread % 2) * size} {}

  __device__ void add(const T* a, const T* b) {
    constexpr int unrolled = sizeof(T) == 4 ? 16 : 2;
#pragma unroll unrolled
    for (int k = 0; k < Shape::depth; ++k) {
      Pack<T> left[row_packs];
      Pack<T> right[column_packs];
#pragma unroll
      for (int i = 0; i < row_packs; ++i) {
        left[i] = pack_at(a + k * Shape::a_stride + row_ + i * span);
      }
#pragma unroll
      for (int j = 0; j < column_packs; ++j) {
        right[j] = pack_at(b + k * Shape::b_stride + column_ + j * span);
      }
#pragma unroll
      for (int j = 0; j < column_packs * size; ++j) {
#pragma unroll
        for (int step = 0; step < row_packs * size; ++step) {
          // Back and forth, so that each multiplication reuses an operand of the last.
          const int i = j % 2 == 0 ? step : row_packs * size - 1 - step;
          sums_[j][i / size].at[i % size] +=
              left[i / size].at[i % size] * right[j / size].at[j % size];
        }
      }
    }
  }

  template <class Visit>
  __device__ void for_each(Visit visit) {
#pragma unroll
    for (int j = 0; j < column_packs * size; ++j) {
#pragma unroll
      for (int i = 0; i < row_packs; ++i) {
        visit(row_ + i * span, column_ + j / size * span + j % size, sums_[j][i]);
      }
    }
  }

 private:
  int row_;
  int column_;
  Pack<T> sums_[column_packs * size][row_packs] = {};
};

/// Warps form a 2 × 4 grid, and each sums 16 × 8 pieces on the FP64 tensor cores.
///
/// The instruction gives a lane rows g and g + 8. They stand here for rows 2g and 2g + 1, which one
/// access moves together.
template <int Rows, int Columns>
class TensorSums {
  using Shape = Slice<double, Rows, Columns>;
  static constexpr int down = Rows / 2 / 16;
  static constexpr int across = Columns / 4 / 8;

 public:
  __device__ explicit TensorSums(int thread)
      : row_{thread / 32 % 2 * (Rows / 2) + thread % 32 / 4 * 2},
        column_{thread / 64 * (Columns / 4)},
        group_{thread % 32 / 4},
        member_{thread % 4} {}

  __device__ void add(const double* a, const double* b) {
    a += member_ * Shape::a_stride + row_;
    b += member_ * Shape::b_stride + column_ + group_;
#pragma unroll
    for (int k = 0; k < Shape::depth; k += 4) {
      double right[across];
#pragma unroll
      for (int j = 0; j < across; ++j) {
        right[j] = b[k * Shape::b_stride + 8 * j];
      }
#pragma unroll
      for (int i = 0; i < down; ++i) {
        const Pack<double> left = pack_at(a + k * Shape::a_stride + 16 * i);
#pragma unroll
        for (int j = 0; j < across; ++j) {
          multiply(sums_[i][j], left, right[j]);
        }
      }
    }
  }

  template <class Visit>
  __device__ void for_each(Visit visit) {
#pragma unroll
    for (int j = 0; j < 2 * across; ++j) {
#pragma unroll
      for (int i = 0; i < down; ++i) {
        visit(row_ + 16 * i, column_ + j / 2 * 8 + 2 * member_ + j % 2, sums_[i][j / 2][j % 2]);
      }
    }
  }

 private:
  __device__ static void multiply(Pack<double> (&c)[2], const Pack<double>& a, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(c[0].at[0]), "+d"(c[1].at[0]), "+d"(c[0].at[1]), "+d"(c[1].at[1])
        : "d"(a.at[0]), "d"(a.at[1]), "d"(b));
#else
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
          : "+d"(c[0].at[row]), "+d"(c[1].at[row])
          : "d"(a.at[row]), "d"(b));
    }
#endif
  }

  int row_;
  int column_;
  int group_;
  int member_;
  Pack<double> sums_[down][across][2] = {};
};

#if __CUDA_ARCH__ >= 800
template <class T, int Rows, int Columns>
using Sums = std::conditional_t<std::is_same_v<T, double>, TensorSums<Rows, Columns>,
                                ScalarSums<T, Rows, Columns>>;
#else
template <class T, int Rows, int Columns>
using Sums = ScalarSums<T, Rows, Columns>;
#endif

}  // namespace cagtp::kernels::dense
