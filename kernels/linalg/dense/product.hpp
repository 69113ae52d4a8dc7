#pragma once

#include <cstddef>

#include "kernels/task.hpp"

/// Matrices are column-major. A column begins on a multiple of 16 bytes, and what lies between its
/// end and the next such multiple may be read and overwritten.
namespace cagtp::kernels::dense {

/// The values in 16 bytes.
template <class T>
inline constexpr int pack_size = 16 / static_cast<int>(sizeof(T));

[[nodiscard]] CAGTP_HOST_DEVICE constexpr int pieces(int size, int piece) {
  return (size + piece - 1) / piece;
}

template <class T>
[[nodiscard]] CAGTP_HOST_DEVICE constexpr int stride_for(int rows) {
  return pieces(rows, pack_size<T>) * pack_size<T>;
}

/// One side of a product, seen as lines (the rows of A, the columns of B) that run through the
/// summed index k.
template <class T>
struct Operand {
  const T* data;
  int stride;
  bool k_major;  // neighbours in memory differ in k, not in their line

  [[nodiscard]] CAGTP_HOST_DEVICE std::ptrdiff_t offset(std::ptrdiff_t line,
                                                        std::ptrdiff_t k) const {
    return k_major ? line * stride + k : k * stride + line;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Operand from(int line) const {
    return {data + offset(line, 0), stride, k_major};
  }
};

/// C = A·B, or C = C − A·B.
template <class T>
struct Product {
  Operand<T> a;
  Operand<T> b;
  T* c;
  int stride;
  int rows;
  int columns;
  int depth;
  bool subtracts = false;

  /// The part that begins at a place in C and has at most that size.
  [[nodiscard]] CAGTP_HOST_DEVICE Product part(int row, int column, int height, int width) const {
    return {a.from(row),
            b.from(column),
            c + std::ptrdiff_t{column} * stride + row,
            stride,
            rows - row < height ? rows - row : height,
            columns - column < width ? columns - column : width,
            depth,
            subtracts};
  }
};

void multiply_on_cpu(const Product<float>& product);
void multiply_on_cpu(const Product<double>& product);

/// A thread block multiplies a tile with this many threads.
inline constexpr int tile_threads = 256;
inline constexpr int small_tile = 64;

/// A tile's operands pass through shared memory in slices of k. A GPU with room keeps three slices
/// in flight, and any GPU has room for one.
inline constexpr int slices_in_flight = 3;
inline constexpr int least_shared_bytes = 40 * 1024;

template <class T, int Rows, int Columns>
struct Slice {
  static constexpr int depth = Rows > small_tile ? 16 : 32;
  // Four more values per line put a warp's accesses in different banks.
  static constexpr int a_stride = Rows + 4;
  static constexpr int b_stride = Columns + 4;
  static constexpr int b_at = depth * a_stride;  // each as [k][line]
  static constexpr int values = depth * (a_stride + b_stride);
  static constexpr int bytes = values * static_cast<int>(sizeof(T));
  static_assert(bytes <= least_shared_bytes);
};

}  // namespace cagtp::kernels::dense
