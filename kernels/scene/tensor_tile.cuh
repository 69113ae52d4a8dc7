#pragma once

#include <cstdint>

#include "kernels/linalg/dense/copy.cuh"
#include "kernels/scene/residual.hpp"

namespace cagtp::kernels::scene::detail {

/// Four adjacent values of a factor, which count as zeros unless they exist.
struct Found {
  const float* quad;
  bool exists;
};

/// A factor whose quads are found by find(line, k), for any k. If `KMajor`, a quad
/// runs along k; otherwise along the lines. The padding keeps a warp's loads in different banks.
template <bool KMajor, class Find>
struct Gathered {
  Find find;

  __device__ static constexpr int at(int line, int k) {
    return KMajor ? line * (Slices::depth + 4) + k : k * (Slices::side + 8) + line;
  }

  /// From `depth.begin`, with zeros from `depth.end` on.
  __device__ void start_slice(int thread, float* slice, Range depth) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int line = KMajor ? thread / 8 + 32 * half : thread % 16 * 4;
      const int k = KMajor ? thread % 8 * 4 : thread / 16 + 16 * half;
      const Found found = find(line, depth.begin + k);
      dense::start_copy<dense::Pack<float>>(slice + at(line, k), found.quad,
                                            found.exists && depth.begin + k < depth.end);
    }
  }
};

template <bool KMajor, class Find>
__device__ Gathered<KMajor, Find> gathered(Find find) {
  return {find};
}

/// 64 × 64 sums in the registers of a block; a warp has 32 × 16 of them. From compute capability
/// 8.0 the factors are rounded to TF32 and multiplied on the tensor cores.
class TensorTile {
 public:
  __device__ explicit TensorTile(int thread)
      : thread_{thread}, row_{thread / 32 % 2 * 32}, column_{thread / 64 * 16} {}

  /// Adds the product over `depth`. It calls visit(slice) with each slice of b.
  template <class Block, class A, class B, class Visit>
  __device__ void add(Block& block, const A& a, const B& b, Range depth, Visit visit) {
    auto& slices = *block.template shared<Slices>();
    const auto start = [&](int place, int first) {
      a.start_slice(thread_, slices.a[place], {first, depth.end});
      b.start_slice(thread_, slices.b[place], {first, depth.end});
      dense::close_copies();
    };
    constexpr int ahead = Slices::count - 1;
#pragma unroll 1
    for (int place = 0; place < ahead; ++place) {
      start(place, depth.begin + place * Slices::depth);
    }
    int place = 0;
#pragma unroll 1
    for (int first = depth.begin; first < depth.end; first += Slices::depth) {
      dense::await_copies<ahead - 1>();
      block.sync();
      start(place == 0 ? ahead : place - 1, first + ahead * Slices::depth);
      add_slice<A, B>(slices.a[place], slices.b[place]);
      visit(slices.b[place]);
      place = place == ahead ? 0 : place + 1;
    }
    dense::await_copies<0>();
    block.sync();
  }

  /// Calls store(row, column, sums, read(row, column)) for each of the thread's pairs of adjacent
  /// columns in the first `rows` rows. All reads come first, so that they overlap.
  template <class Read, class Store>
  __device__ void finish(int rows, Read read, Store store) const {
    const auto row_of = [&](int i) { return row_ + i / 2 * 8 + thread_ % 32 / 4; };
    const auto column_of = [&](int i) { return column_ + i % 2 * 8 + thread_ % 4 * 2; };
    decltype(read(0, 0)) held[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      held[i] = read(lesser(row_of(i), rows - 1), column_of(i));
    }
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const float* sums = &sums_[i / 4][i % 2][i & 2];
      if (row_of(i) < rows) {
        store(row_of(i), column_of(i), float2{sums[0], sums[1]}, held[i]);
      }
    }
  }

 private:
  /// The tensor cores drop the low 13 bits, so adding half of that rounds to nearest.
  __device__ static std::uint32_t rounded(float value) { return __float_as_uint(value) + 0x1000U; }

  template <class A, class B>
  __device__ void add_slice(const float* a, const float* b) {
    const int group = thread_ % 32 / 4;
    const int lane = thread_ % 4;
#if __CUDA_ARCH__ >= 800
    a += A::at(row_ + group, lane);
    b += B::at(column_ + group, lane);
#pragma unroll
    for (int k = 0; k < Slices::depth; k += 8) {
      std::uint32_t left[2][4];
      std::uint32_t right[2][2];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        left[i / 4][i % 4] = rounded(a[A::at(i / 4 * 16 + i % 2 * 8, k + i / 2 % 2 * 4)]);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        right[i / 2][i % 2] = rounded(b[B::at(i / 2 * 8, k + i % 2 * 4)]);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const std::uint32_t* x = left[i / 2];
        const std::uint32_t* y = right[i % 2];
        float* c = sums_[i / 2][i % 2];
        asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
      }
    }
#else
    a += A::at(row_ + group, 0);
    b += B::at(column_ + 2 * lane, 0);
#pragma unroll 4
    for (int k = 0; k < Slices::depth; ++k) {
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        sums_[i / 8][i / 4 % 2][i % 4] +=
            a[A::at(i / 8 * 16 + i / 2 % 2 * 8, k)] * b[B::at(i / 4 % 2 * 8 + i % 2, k)];
      }
    }
#endif
  }

  int thread_;
  int row_;
  int column_;
  float sums_[2][2][4] = {};  // by 16 rows and 8 columns, as the instruction lays them out
};

}  // namespace cagtp::kernels::scene::detail
