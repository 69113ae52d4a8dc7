#include "engine/algorithms/dense/product_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/algorithms/dense/input.hpp"

namespace cagtp::dense {

ProductCheck::ProductCheck(std::size_t rows, std::size_t columns, std::size_t depth)
    : x_{probe_vector(columns)}, bx_(depth), abx_(rows), a_squares_(rows) {}

template <class T>
void ProductCheck::add_b(bool k_major, std::size_t stored_column, const T* values) {
  double squares = 0;
  for (std::size_t i = 0; i < (k_major ? bx_.size() : x_.size()); ++i) {
    bx_[k_major ? i : stored_column] += values[i] * x_[k_major ? stored_column : i];
    squares += static_cast<double>(values[i]) * values[i];
  }
  b_squares_ += squares;
}

template <class T>
void ProductCheck::add_a(bool k_major, std::size_t stored_column, const T* values) {
  for (std::size_t i = 0; i < (k_major ? bx_.size() : abx_.size()); ++i) {
    const std::size_t row = k_major ? stored_column : i;
    abx_[row] += values[i] * bx_[k_major ? i : stored_column];
    // Below the smallest normal number, rounding errors shrink no further.
    const long double size = std::max(std::abs(values[i]), std::numeric_limits<T>::min());
    a_squares_[row] += size * size;
  }
}

template <class T>
void ProductCheck::add_c(std::size_t column, const T* values, std::vector<double>& sums) const {
  for (std::size_t row = 0; row < sums.size(); ++row) {
    sums[row] += values[row] * x_[column];
  }
}

double ProductCheck::residual(const std::vector<double>& sums) const {
  double worst = 0;
  for (std::size_t row = 0; row < sums.size(); ++row) {
    const double error = std::abs(sums[row] - abx_[row]);
    if (std::isnan(error)) {
      return error;
    }
    if (error > 0) {
      worst = std::max(worst, static_cast<double>(error / std::sqrt(a_squares_[row] * b_squares_)));
    }
  }
  return worst;
}

double ProductCheck::tolerance(double epsilon) const {
  const auto root = [](std::size_t terms) { return std::sqrt(static_cast<double>(terms)); };
  const double own_error = std::numeric_limits<double>::epsilon() * (4 + root(x_.size()));
  return epsilon * (4 + root(bx_.size())) + own_error;
}

template void ProductCheck::add_b(bool, std::size_t, const float*);
template void ProductCheck::add_b(bool, std::size_t, const double*);
template void ProductCheck::add_a(bool, std::size_t, const float*);
template void ProductCheck::add_a(bool, std::size_t, const double*);
template void ProductCheck::add_c(std::size_t, const float*, std::vector<double>&) const;
template void ProductCheck::add_c(std::size_t, const double*, std::vector<double>&) const;

}  // namespace cagtp::dense
