#include "kernels/scene/gathered_product.hpp"

#include <algorithm>
#include <cstring>

namespace cagtp::kernels::scene {
namespace {

/// So many rows of b stay in the first cache while the rows of a go by.
constexpr int block_depth = 100;

template <int Width>
struct VectorOf {
  using Type [[gnu::vector_size(4 * Width)]] = float;
};

/// A tile of c in registers. Where it would pass the last row or column it overlaps itself instead,
/// and stores the same sums twice.
template <int Width, int Rows, int Vectors>
[[gnu::always_inline]] inline void add_tile(const GatheredProduct& product, std::size_t row,
                                            int column, Range depth) {
  using Vector = typename VectorOf<Width>::Type;
  const int last = std::min(column + (Vectors - 1) * Width, product.columns - Width) - column;
  const auto start_of = [&](int vector) { return vector + 1 < Vectors ? vector * Width : last; };
  const auto row_of = [&](int i) { return std::min(row + i, product.c_rows.size() - 1); };
  const float* a[Rows];
  Vector sums[Rows][Vectors];
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
    a[i] = product.a + product.a_rows[row_of(i)];
    // Hidden from the compiler, which would otherwise add the offset anew at each load.
    asm("" : "+r"(a[i]));
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      Vector sum;
      std::memcpy(&sum, product.c + product.c_rows[row_of(i)] + column + start_of(v), sizeof sum);
      sums[i][v] = sum;
    }
  }
  for (std::ptrdiff_t k = depth.begin; k < depth.end; ++k) {
    const std::ptrdiff_t step = product.a_depth[k];
    const float* from = product.b + column + product.b_depth[k];
    Vector b[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      Vector loaded;
      std::memcpy(&loaded, from + start_of(v), sizeof loaded);
      b[v] = loaded;
    }
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) {
        sums[i][v] += b[v] * a[i][step];
      }
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
    float* c = product.c + product.c_rows[row_of(i)] + column;
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const Vector sum = sums[i][v];
      std::memcpy(c + start_of(v), &sum, sizeof sum);
    }
  }
}

template <int Width, int Rows, int Vectors>
[[gnu::always_inline]] inline void add_strip(const GatheredProduct& product, int column,
                                             Range depth) {
  for (std::size_t row = 0; row < product.c_rows.size(); row += Rows) {
    add_tile<Width, Rows, Vectors>(product, row, column, depth);
  }
}

/// For at least `Width` columns. No strip has a single vector, which could overlap another strip.
template <int Width>
[[gnu::always_inline]] inline void add_with(const GatheredProduct& given) {
  const GatheredProduct product = given;
  constexpr bool many_registers = Width == 16;
  const auto count = static_cast<int>(product.a_depth.size());
  const Split depths{count, divide_up(count, divide_up(count, block_depth))};
  for (int block = 0; block < depths.pieces(); ++block) {
    for (int column = 0; column < product.columns;) {
      const int left = divide_up(product.columns - column, Width);
      if (left == 3) {
        add_strip<Width, many_registers ? 6 : 4, 3>(product, column, depths[block]);
        column += 3 * Width;
      } else if (many_registers && left >= 4 && left != 5) {
        add_strip<Width, 6, 4>(product, column, depths[block]);
        column += 4 * Width;
      } else {
        add_strip<Width, 6, 2>(product, column, depths[block]);
        column += 2 * Width;
      }
    }
  }
}

#if defined(__x86_64__)
[[gnu::target("avx512f")]] void add_by_sixteen(const GatheredProduct& product) {
  add_with<16>(product);
}
[[gnu::target("fma")]] void add_by_eight(const GatheredProduct& product) { add_with<8>(product); }
#endif

void add_one_by_one(const GatheredProduct& product) {
  for (std::size_t i = 0; i < product.c_rows.size(); ++i) {
    for (std::size_t k = 0; k < product.a_depth.size(); ++k) {
      for (int j = 0; j < product.columns; ++j) {
        product.c[product.c_rows[i] + j] +=
            product.a[product.a_rows[i] + product.a_depth[k]] * product.b[product.b_depth[k] + j];
      }
    }
  }
}

}  // namespace

Offsets offsets_of(Range range, int stride) {
  Offsets offsets(range.size());
  for (int i = 0; i < range.size(); ++i) {
    offsets[i] = row_at(range.begin + i, stride);
  }
  return offsets;
}

void add(const GatheredProduct& product) {
  if (product.a_depth.empty()) {
    return;
  }
#if defined(__x86_64__)
  if (product.columns >= 16 && __builtin_cpu_supports("avx512f")) {
    return add_by_sixteen(product);
  }
  if (product.columns >= 8 && __builtin_cpu_supports("fma")) {
    return add_by_eight(product);
  }
#endif
  product.columns >= 4 ? add_with<4>(product) : add_one_by_one(product);
}

}  // namespace cagtp::kernels::scene
