#pragma once

#include <type_traits>

#include "kernels/linalg/dense/copy.cuh"

/// A tile of C in the registers of a block. `add` multiplies slice after slice: `next` waits for
/// one and returns it, once the last has been read. Between two of those it calls `refill`, at a
/// point where other warps have arithmetic to hide that behind. `for_each` visits the thread's part
/// as visit(row, column, pack), a pack being adjacent rows.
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

  /// Factors are loaded a step ahead, also across the barrier between two slices.
  template <class Next, class Refill>
  __device__ void add(int depth, Next next, Refill refill) {
    const T* slice = next();
    now_ = factors(slice, 0);
#pragma unroll 1
    for (int done = 0; done < depth; done += Shape::depth) {
      constexpr int unrolled = sizeof(T) == 4 ? 16 : 2;
#pragma unroll unrolled
      for (int k = 1; k < Shape::depth; ++k) {
        step(factors(slice, k));
        if (k == 8) {
          refill();
        }
      }
      slice = next();
      step(factors(slice, 0));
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
  struct Factors {
    Pack<T> left[row_packs];
    Pack<T> right[column_packs];
  };

  [[nodiscard]] __device__ Factors factors(const T* slice, int k) const {
    Factors own;
#pragma unroll
    for (int i = 0; i < row_packs; ++i) {
      own.left[i] = pack_at(slice + k * Shape::a_stride + row_ + i * span);
    }
#pragma unroll
    for (int j = 0; j < column_packs; ++j) {
      own.right[j] = pack_at(slice + Shape::b_at + k * Shape::b_stride + column_ + j * span);
    }
    return own;
  }

  __device__ void step(const Factors& next) {
#pragma unroll
    for (int j = 0; j < column_packs * size; ++j) {
#pragma unroll
      for (int place = 0; place < row_packs * size; ++place) {
        // Back and forth, so that each multiplication reuses an operand of the last.
        const int i = j % 2 == 0 ? place : row_packs * size - 1 - place;
        sums_[j][i / size].at[i % size] +=
            now_.left[i / size].at[i % size] * now_.right[j / size].at[j % size];
      }
    }
    now_ = next;
  }

  int row_;
  int column_;
  Factors now_;
  Pack<T> sums_[column_packs * size][row_packs] = {};
};

#if __CUDA_ARCH__ >= 800
template <class T>
inline constexpr bool has_tensor_cores = std::is_same_v<T, double>;
#else
template <class T>
inline constexpr bool has_tensor_cores = false;
#endif

/// By a warp: C += A·B, with C and A of 16 × 8 and B of 8 × 8. Lane 4g + t has two rows of C and of
/// A, the same for both, columns 2t and 2t + 1 of C, and column g of B. Its two columns of A and
/// rows of B may be any, if they match and the four t cover all eight.
template <class Pair>
__device__ void tensor_add(Pair (&c)[2], const Pair (&a)[2], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+d"(c[0].at[0]), "+d"(c[1].at[0]), "+d"(c[0].at[1]), "+d"(c[1].at[1])
      : "d"(a[0].at[0]), "d"(a[0].at[1]), "d"(a[1].at[0]), "d"(a[1].at[1]), "d"(b[0]), "d"(b[1]));
#else
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[0].at[i % 2]), "+d"(c[1].at[i % 2])
        : "d"(a[i / 2].at[i % 2]), "d"(b[i / 2]));
  }
#endif
}

/// Warps form a 2 × 4 grid, and each sums 16 × 8 pieces on the FP64 tensor cores. A lane's two rows
/// are neighbours, which one access moves together.
template <int Rows, int Columns>
class TensorSums {
  using Shape = Slice<double, Rows, Columns>;
  static constexpr int down = Rows / 2 / 16;
  static constexpr int across = Columns / 4 / 8;
  static constexpr int steps = 2;  // of four values of k, in one instruction

 public:
  __device__ explicit TensorSums(int thread)
      : row_{thread / 32 % 2 * (Rows / 2) + thread % 32 / 4 * 2},
        column_{thread / 64 * (Columns / 4)},
        group_{thread % 32 / 4},
        member_{thread % 4} {}

  template <class Next, class Refill>
  __device__ void add(int depth, Next next, Refill refill) {
#pragma unroll 1
    for (int done = 0; done < depth; done += Shape::depth) {
      add_slice(next(), refill);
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
  template <class Refill>
  __device__ void add_slice(const double* slice, Refill refill) {
    const double* const a = slice + member_ * Shape::a_stride + row_;
    const double* const b = slice + Shape::b_at + member_ * Shape::b_stride + column_ + group_;
#pragma unroll
    for (int k = 0; k < Shape::depth; k += 4 * steps) {
      double right[across][steps];
#pragma unroll
      for (int j = 0; j < across * steps; ++j) {
        right[j / steps][j % steps] = b[(k + j % steps * 4) * Shape::b_stride + j / steps * 8];
      }
#pragma unroll
      for (int i = 0; i < down; ++i) {
        Pack<double> left[steps];
#pragma unroll
        for (int s = 0; s < steps; ++s) {
          left[s] = pack_at(a + (k + 4 * s) * Shape::a_stride + 16 * i);
        }
#pragma unroll
        for (int j = 0; j < across; ++j) {
          tensor_add(sums_[i][j], left, right[j]);
        }
      }
      // Two warps share a tensor core. While one waits to hand in its copies, the other has it.
      if (k == 0 ? column_ < Columns / 2 : k == Shape::depth / 2 && column_ >= Columns / 2) {
        refill();
      }
    }
  }

  int row_;
  int column_;
  int group_;
  int member_;
  Pack<double> sums_[down][across][2] = {};
};

template <class T, int Rows, int Columns>
using Sums = std::conditional_t<has_tensor_cores<T>, TensorSums<Rows, Columns>,
                                ScalarSums<T, Rows, Columns>>;

}  // namespace cagtp::kernels::dense
