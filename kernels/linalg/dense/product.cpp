#include "kernels/linalg/dense/product.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/linalg/dense/vector.hpp"

namespace cagtp::kernels::dense {
namespace {

// Two vectors by six columns fill twelve of sixteen registers with sums.
constexpr int strip_columns = 6;
constexpr int block_columns = 22 * strip_columns;
constexpr int block_depth = 128;

/// Lays `lines` lines side by side, with zeros up to `Width`.
template <int Width, class T>
[[gnu::always_inline]] inline void pack(T (*to)[Width], const Operand<T>& from, int lines,
                                        int first, int depth) {
  if (lines >= Width && !from.k_major) {
    for (int k = 0; k < depth; ++k) {
      std::memcpy(to[k], from.data + from.offset(0, first + k), sizeof to[k]);
    }
    return;
  }
  const std::ptrdiff_t step = from.offset(0, 1);
  for (int line = 0; line < Width; ++line) {
    const T* source = from.data + from.offset(std::min(line, lines - 1), first);
    for (int k = 0; k < depth; ++k) {
      to[k][line] = line < lines ? source[k * step] : T{0};
    }
  }
}

template <class T, int Height>
[[gnu::always_inline]] inline void multiply_strips(const T (*a)[Height],
                                                   const T (*b)[strip_columns], int depth,
                                                   const Product<T>& part, bool keeps) {
  Vector<T> sums[strip_columns][2] = {};
  for (int k = 0; k < depth; ++k) {
    Vector<T> upper;
    Vector<T> lower;
    std::memcpy(&upper, a[k], sizeof upper);
    std::memcpy(&lower, a[k] + Height / 2, sizeof lower);
#pragma GCC unroll 6
    for (int j = 0; j < strip_columns; ++j) {
      sums[j][0] += upper * b[k][j];
      sums[j][1] += lower * b[k][j];
    }
  }
  const T sign = part.subtracts ? -1 : 1;
  const std::size_t bytes = sizeof(T) * part.rows;
#pragma GCC unroll 6
  for (int j = 0; j < strip_columns; ++j) {
    if (j < part.columns) {
      T* column = part.c + std::ptrdiff_t{j} * part.stride;
      Vector<T> c[2] = {};
      if (keeps) {
        part.rows == Height ? std::memcpy(c, column, sizeof c) : std::memcpy(c, column, bytes);
      }
      c[0] += sign * sums[j][0];
      c[1] += sign * sums[j][1];
      part.rows == Height ? std::memcpy(column, c, sizeof c) : std::memcpy(column, c, bytes);
    }
  }
}

template <class T>
[[gnu::always_inline]] inline void multiply(const Product<T>& product) {
  constexpr int height = 2 * vector_size<T>;
  alignas(64) T a[block_depth][height];
  alignas(64) T b[block_columns / strip_columns][block_depth][strip_columns];
  for (int column = 0; column < product.columns; column += block_columns) {
    const Product<T> block = product.part(0, column, product.rows, block_columns);
    for (int k = 0; k < product.depth; k += block_depth) {
      const int depth = std::min(block_depth, product.depth - k);
      for (int j = 0; j < block.columns; j += strip_columns) {
        pack(b[j / strip_columns], block.b.from(j), block.columns - j, k, depth);
      }
      for (int i = 0; i < block.rows; i += height) {
        pack(a, block.a.from(i), block.rows - i, k, depth);
        for (int j = 0; j < block.columns; j += strip_columns) {
          multiply_strips<T, height>(a, b[j / strip_columns], depth,
                                     block.part(i, j, height, strip_columns),
                                     product.subtracts || k > 0);
        }
      }
    }
  }
}

}  // namespace

CAGTP_FOR_EACH_CPU void multiply_on_cpu(const Product<float>& product) { multiply(product); }
CAGTP_FOR_EACH_CPU void multiply_on_cpu(const Product<double>& product) { multiply(product); }

}  // namespace cagtp::kernels::dense
