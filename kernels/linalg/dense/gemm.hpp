#pragma once

#include <algorithm>

#include "kernels/linalg/dense/product.hpp"

namespace cagtp::kernels::dense {

/// Room in one GPU's own memory for an operand that lives on the host, with the same layout.
template <class T>
struct Mirror {
  /// It is filled in pieces: the lines of one tile, and this much of k.
  static constexpr int piece_depth = 128;
  T* data;
  int* filled;  // [tile][piece]
};

template <class T>
struct Mirrors {
  Mirror<T> a;
  Mirror<T> b;
};

/// One tile of C = A·B. Tiles are numbered down one column of tiles after another.
template <class T>
struct GemmTile {
  static constexpr auto name = "gemm";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = tile_threads;
  static constexpr int registers = 255;
  static constexpr int large_rows = sizeof(T) == 4 ? 256 : 128;
  static constexpr int large_columns = 128;
  static constexpr int shared_bytes =
      slices_in_flight *
      std::max(Slice<T, large_rows, large_columns>::bytes, Slice<T, small_tile, small_tile>::bytes);

  Product<T> product;
  const Mirrors<T>* mirrors;  // by processor; null if the operands are in the GPU's memory
  int first_tile;
  bool large;

  [[nodiscard]] CAGTP_HOST_DEVICE int height() const { return large ? large_rows : small_tile; }
  [[nodiscard]] CAGTP_HOST_DEVICE int width() const { return large ? large_columns : small_tile; }
  [[nodiscard]] CAGTP_HOST_DEVICE int down() const { return pieces(product.rows, height()); }
  [[nodiscard]] CAGTP_HOST_DEVICE int across() const { return pieces(product.columns, width()); }
  [[nodiscard]] CAGTP_HOST_DEVICE Product<T> tile(int number) const {
    return product.part(number % down() * height(), number / down() * width(), height(), width());
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const {
    multiply_on_cpu(tile(first_tile + static_cast<int>(core.index())));
  }
};

}  // namespace cagtp::kernels::dense

#if defined(__CUDACC__)
#include "kernels/linalg/dense/gemm.cuh"
#endif
