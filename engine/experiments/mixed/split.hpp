#pragma once

#include <cstdint>
#include <vector>

#include "engine/data/matrix.hpp"
#include "engine/runtime/buffer.hpp"
#include "kernels/linalg/sparse/spmv.hpp"

namespace cagtp::experiments::mix {

/// A matrix on the device, with its long rows in slices and its rows shared out among tasks.
template <class T>
class SplitMatrix {
 public:
  /// A task gets about `task_entries`, with each row counted as one entry more.
  SplitMatrix(const Device& device, const data::Matrix& matrix, std::size_t task_entries);

  [[nodiscard]] const kernels::sparse::SplitCsr<T>* on_device() const { return csr_.data(); }
  /// The slices included, which is the room that y needs.
  [[nodiscard]] std::size_t rows() const { return cuts_.back(); }
  /// Task i has the rows from cuts()[i] to cuts()[i + 1].
  [[nodiscard]] const std::vector<std::uint32_t>& cuts() const { return cuts_; }

 private:
  std::vector<std::uint32_t> cuts_;
  Buffer<std::uint32_t> row_starts_;
  Buffer<std::uint16_t> narrow_column_of_;
  Buffer<std::uint32_t> column_of_;
  Buffer<T> values_;
  Buffer<kernels::sparse::LongRow> long_rows_;
  Buffer<kernels::sparse::SplitCsr<T>> csr_;
};

}  // namespace cagtp::experiments::mix
