#pragma once

#include <vector>

#include <Eigen/SparseCore>

#include "engine/data/matrix.hpp"

namespace cagtp::sparse {

/// A copy of a matrix as Eigen takes it.
template <class T>
class EigenCsr {
 public:
  using View = Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor, int>>;

  explicit EigenCsr(const data::Matrix& matrix)
      : columns_{static_cast<Eigen::Index>(matrix.columns)},
        row_starts_(matrix.row_starts.begin(), matrix.row_starts.end()),
        column_of_(matrix.column_of.begin(), matrix.column_of.end()),
        values_(matrix.values.begin(), matrix.values.end()) {}

  [[nodiscard]] View view() const {
    return View(std::ssize(row_starts_) - 1, columns_, std::ssize(values_), row_starts_.data(),
                column_of_.data(), values_.data());
  }

 private:
  Eigen::Index columns_;
  std::vector<int> row_starts_;
  std::vector<int> column_of_;
  std::vector<T> values_;
};

}  // namespace cagtp::sparse
