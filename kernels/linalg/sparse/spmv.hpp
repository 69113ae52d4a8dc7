#pragma once

#include <cstdint>

#include "kernels/linalg/sparse/rows.hpp"
#include "kernels/linalg/sparse/stamp.hpp"

/// y = A·x. Every sum has a fixed order and no task uses atomics, so several devices can share one
/// product.
namespace cagtp::kernels::sparse {

/// An x of up to this many values is copied to shared memory, and column numbers take 16 bits.
inline constexpr std::uint32_t narrow_columns = 4096;

/// A row whose entries have moved to the rows [first_slice, end_slice).
struct LongRow {
  std::uint32_t row;
  std::uint32_t first_slice;
  std::uint32_t end_slice;
};

/// CSR in which no row is long: a long one is left empty, and its slices follow the last row as
/// rows of their own. So y has room for the slices' sums after its own values.
template <class T>
struct SplitCsr {
  const std::uint32_t* row_starts;
  const std::uint16_t* narrow_column_of;  // null unless there are at most `narrow_columns`
  const std::uint32_t* column_of;         // null otherwise
  const T* values;
  const LongRow* long_rows;
  std::uint32_t long_row_count;
  std::uint32_t rows;  // the slices included
  std::uint32_t columns;
  std::uint32_t lanes;
};

/// Multiplies a range of rows. With `ended` it is a whole product, and joins the slices itself.
template <class T>
struct Spmv {
  static constexpr auto name = "spmv";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 512;
  static constexpr int registers = 64;
  static constexpr int shared_bytes = narrow_columns * sizeof(T);

  const SplitCsr<T>* matrix;
  const T* x;
  T* y;
  Stamp* ended;
  std::uint32_t first_row;
  std::uint32_t end_row;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// Two whole products that are known together, for which the matrix is read once. Both x must fit
/// in shared memory.
template <class T>
struct SpmvPair {
  static constexpr auto name = "spmv-pair";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = Spmv<T>::threads;
  static constexpr int registers = 64;
  static constexpr int shared_bytes = Spmv<T>::shared_bytes;
  static constexpr std::uint32_t most_columns = narrow_columns / 2;

  const SplitCsr<T>* matrix;
  const T* x;
  T* y;
  Stamp* ended;
  std::uint32_t x_stride;  // to the second product's
  std::uint32_t y_stride;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// Ends a product of several Spmv tasks: adds up the slices of each long row.
template <class T>
struct JoinSlices {
  static constexpr auto name = "spmv-join";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = Spmv<T>::threads;
  static constexpr int registers = 64;

  const SplitCsr<T>* matrix;
  T* y;
  Stamp* ended;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::sparse

#if defined(__CUDACC__)
#include "kernels/linalg/sparse/spmv.cuh"
#endif
