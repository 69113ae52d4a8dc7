#include "kernels/linalg/sparse/spmv.hpp"

#include <numeric>

namespace cagtp::kernels::sparse {
namespace {

/// Four sums per row, because one would wait for each addition.
template <class T, class Column>
void multiply_rows(const SplitCsr<T> a, const Column* column_of, const Spmv<T> task) {
  for (std::uint32_t row = task.first_row; row < task.end_row; ++row) {
    const std::size_t end = a.row_starts[row + 1];
    std::size_t at = a.row_starts[row];
    T sums[4] = {};
    for (; at + 4 <= end; at += 4) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) {
        sums[k] += a.values[at + k] * task.x[column_of[at + k]];
      }
    }
    for (; at < end; ++at) {
      sums[0] += a.values[at] * task.x[column_of[at]];
    }
    task.y[row] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
}

}  // namespace

template <class T>
void Spmv<T>::run_on_cpu(Core& core) const {
  if (matrix->narrow_column_of != nullptr) {
    multiply_rows(*matrix, matrix->narrow_column_of, *this);
  } else {
    multiply_rows(*matrix, matrix->column_of, *this);
  }
  if (ended != nullptr) {
    JoinSlices<T>{matrix, y, ended}.run_on_cpu(core);
  }
}

template <class T>
void SpmvPair<T>::run_on_cpu(Core& core) const {
  Spmv<T>{matrix, x, y, ended, 0, matrix->rows}.run_on_cpu(core);
  Spmv<T>{matrix, x + x_stride, y + y_stride, ended + 1, 0, matrix->rows}.run_on_cpu(core);
}

template <class T>
void JoinSlices<T>::run_on_cpu(Core& core) const {
  for (std::uint32_t i = 0; i < matrix->long_row_count; ++i) {
    const LongRow row = matrix->long_rows[i];
    y[row.row] = static_cast<T>(std::accumulate(y + row.first_slice, y + row.end_slice, 0.0));
  }
  stamp_end(core, ended);
}

template struct Spmv<float>;
template struct Spmv<double>;
template struct SpmvPair<float>;
template struct SpmvPair<double>;
template struct JoinSlices<float>;
template struct JoinSlices<double>;

}  // namespace cagtp::kernels::sparse
