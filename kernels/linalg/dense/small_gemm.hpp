#pragma once

#include <cstdint>

#include "kernels/linalg/dense/product.hpp"

namespace cagtp::kernels::dense {

/// One whole product C = A·B of small matrices, each with the stride `stride_for` its rows.
/// The padding of B's columns holds zeros.
template <class T>
struct SmallGemm {
  static constexpr auto name = "product";
  static constexpr int threads = 128;
  static constexpr int registers = 128;

  /// One pass covers at most this many rows and columns of C, 64 bytes of k a slice.
  static constexpr int most_lines = 128;
  static constexpr int slice_depth = 4 * pack_size<T>;
  static constexpr int a_values = most_lines * slice_depth;
  static constexpr int slice_values = 2 * a_values + most_lines / 4 * pack_size<T>;
  static constexpr int shared_bytes = slices_in_flight * slice_values * static_cast<int>(sizeof(T));

  const T* a;
  const T* b;
  T* c;
  std::uint16_t rows;
  std::uint16_t columns;
  std::uint16_t depth;

  [[nodiscard]] CAGTP_HOST_DEVICE Product<T> product() const {
    const int stride = stride_for<T>(rows);
    return {{a, stride, false}, {b, stride_for<T>(depth), true}, c, stride, rows, columns, depth};
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& /*core*/) const { multiply_on_cpu(product()); }
};

}  // namespace cagtp::kernels::dense

#if defined(__CUDACC__)
#include "kernels/linalg/dense/small_gemm.cuh"
#endif
