#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/linalg/dense/product.hpp"

/// The tasks of A = L·Lᵀ, in place in the lower triangle. The matrix is a whole number of tiles,
/// and a column of tiles is a panel. What lies above the diagonal is scratch.
///
/// Each task first subtracts a range of finished panels from its tile. Potrf and Trsm take the
/// newest panel themselves, which saves the critical path a task in every panel.
namespace cagtp::kernels::dense {

inline constexpr int panel_width = small_tile;
inline constexpr auto bad_pivot = "the pivot is not positive";

template <class T>
struct TileTask {
  static constexpr int threads = tile_threads;
  static constexpr int registers = 255;
  static constexpr bool heeds_failure = false;  // after a bad pivot, the rest is scratch
  static constexpr int shared_bytes =
      std::max(least_shared_bytes, slices_in_flight* Slice<T, panel_width, panel_width>::bytes);

  T* matrix;
  int size;  // also its stride
  std::uint16_t row;
  std::uint16_t column;
  std::uint16_t first_panel;
  std::uint16_t end_panel;

  [[nodiscard]] CAGTP_HOST_DEVICE T* tile(int i, int j) const {
    return matrix + (std::ptrdiff_t{j} * size + i) * panel_width;
  }

  /// The subtraction from one tile.
  [[nodiscard]] CAGTP_HOST_DEVICE Product<T> update() const {
    return {{tile(row, first_panel), size, false},
            {tile(column, first_panel), size, false},
            tile(row, column),
            size,
            panel_width,
            panel_width,
            (end_panel - first_panel) * panel_width,
            true};
  }
};

/// Factors a tile on the diagonal. Fails with the first column whose pivot is bad, counted from 0.
template <class T>
struct Potrf : TileTask<T> {
  static constexpr auto name = "potrf";
  static constexpr bool writes_host_memory = false;
  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// Solves a tile below the diagonal against its panel's factored tile.
template <class T>
struct Trsm : TileTask<T> {
  static constexpr auto name = "trsm";
  static constexpr bool writes_host_memory = false;
  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// Subtracts recent panels from a tile below the diagonal.
template <class T>
struct Gemm : TileTask<T> {
  static constexpr auto name = "gemm";
  static constexpr bool writes_host_memory = false;
  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& /*core*/) const { multiply_on_cpu(this->update()); }
};

/// The same for a tile on the diagonal.
template <class T>
struct Syrk : Gemm<T> {
  static constexpr auto name = "syrk";
  static constexpr bool writes_host_memory = false;
};

/// Subtracts a group of panels from 2 × 2 tiles far to their right. Most of the arithmetic is here.
template <class T>
struct Trailing : TileTask<T> {
  static constexpr auto name = "trailing";
  static constexpr bool writes_host_memory = false;
  static constexpr int width = 2 * panel_width;
  static constexpr int shared_bytes = slices_in_flight * Slice<T, width, width>::bytes;

  [[nodiscard]] CAGTP_HOST_DEVICE Product<T> wide_update() const {
    Product<T> wide = this->update();
    wide.rows = this->row * panel_width + width <= this->size ? width : panel_width;
    wide.columns = this->column * panel_width + width <= this->size ? width : panel_width;
    return wide;
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& /*core*/) const { multiply_on_cpu(wide_update()); }
};

}  // namespace cagtp::kernels::dense

#if defined(__CUDACC__)
#include "kernels/linalg/dense/cholesky.cuh"
#endif
