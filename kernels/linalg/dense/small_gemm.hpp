#pragma once

#include <cstdint>

#include "kernels/linalg/dense/product.hpp"

namespace cagtp::kernels::dense {

/// One whole product C = A·B of small matrices, each with the stride `stride_for` its rows.
/// The padding of B's columns holds zeros. A, B and C lie one after another, which halves the
/// descriptor: writing and uploading thousands of those takes as long as running them.
template <class T>
struct SmallGemm {
  static constexpr auto name = "product";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 128;
  static constexpr int registers = 128;

  /// One pass covers at most this many rows and columns of C, 64 bytes of k per slice.
  static constexpr int most_lines = 128;
  static constexpr int slice_depth = 4 * pack_size<T>;
  static constexpr int a_values = most_lines * slice_depth;
  static constexpr int slice_values = 2 * a_values + most_lines / 4 * pack_size<T>;
  /// The least shared memory that will do, in either precision.
  static constexpr int slice_bytes = slice_values * static_cast<int>(sizeof(T));
  static constexpr int shared_bytes = slices_in_flight * slice_bytes;

  T* matrices;
  std::uint16_t rows;
  std::uint16_t columns;
  std::uint16_t depth;

  [[nodiscard]] CAGTP_HOST_DEVICE int b_at() const { return stride_for<T>(rows) * depth; }
  [[nodiscard]] CAGTP_HOST_DEVICE int c_at() const {
    return b_at() + stride_for<T>(depth) * columns;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE int values() const {
    return c_at() + stride_for<T>(rows) * columns;
  }

  [[nodiscard]] CAGTP_HOST_DEVICE Product<T> product() const {
    const int stride = stride_for<T>(rows);
    return {{matrices, stride, false},
            {matrices + b_at(), stride_for<T>(depth), true},
            matrices + c_at(),
            stride,
            rows,
            columns,
            depth};
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& /*core*/) const { multiply_on_cpu(product()); }
};

}  // namespace cagtp::kernels::dense

#if defined(__CUDACC__)
#include "kernels/linalg/dense/small_gemm.cuh"
#endif
