#pragma once

#include <cstddef>
#include <vector>

namespace cagtp::dense {

/// Freivalds' check of C = A·B: compares C·x with A·(B·x), in double precision on the host. It sees
/// every entry of C and costs no more than reading the matrices.
///
/// Give it all of B, then all of A, a stored column at a time. Then for each result, its columns.
class ProductCheck {
 public:
  ProductCheck(std::size_t rows, std::size_t columns, std::size_t depth);

  template <class T>
  void add_b(bool k_major, std::size_t stored_column, const T* values);
  template <class T>
  void add_a(bool k_major, std::size_t stored_column, const T* values);

  /// Adds a column's share of C·x to `sums`, which has an entry a row.
  template <class T>
  void add_c(std::size_t column, const T* values, std::vector<double>& sums) const;

  /// The largest error of a row of C·x, over the norms of that row of A and of B. NaN stays NaN.
  [[nodiscard]] double residual(const std::vector<double>& sums) const;

  /// What rounding can explain, for a unit roundoff of the product's arithmetic.
  [[nodiscard]] double tolerance(double epsilon) const;

 private:
  std::vector<double> x_;
  std::vector<double> bx_;
  std::vector<double> abx_;
  std::vector<long double> a_squares_;  // by row; the square of a double may not fit a double
  long double b_squares_ = 0;
};

}  // namespace cagtp::dense
