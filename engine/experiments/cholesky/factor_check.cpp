#include "engine/experiments/cholesky/factor_check.hpp"

#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "engine/algorithms/dense/input.hpp"

namespace cagtp::experiments {

FactorCheck::FactorCheck(std::size_t size) : x_{dense::probe_vector(size)}, ax_(size) {}

template <class T>
void FactorCheck::add_column(std::size_t column, const T* values) {
  double own = values[column] * x_[column];
  long double squares = 0;
  for (std::size_t row = column + 1; row < x_.size(); ++row) {
    ax_[row] += values[row] * x_[column];
    own += values[row] * x_[row];
    squares += static_cast<long double>(values[row]) * values[row];
  }
  ax_[column] += own;
  squares_ += 2 * squares + static_cast<long double>(values[column]) * values[column];
}

template <class T>
Outcome FactorCheck::judge(const Buffer<T>& factor, std::size_t stride) const {
  const std::size_t size = x_.size();
  std::vector<double> llx(size);
  double logdet = 0;
  dense::read_columns(factor, stride, [&](std::size_t column, const T* values) {
    double lx = 0;
    for (std::size_t row = column; row < size; ++row) {
      lx += values[row] * x_[row];
    }
    for (std::size_t row = column; row < size; ++row) {
      llx[row] += values[row] * lx;
    }
    logdet += column < size ? 2 * std::log(static_cast<double>(values[column])) : 0;
  });
  long double errors = 0;
  for (std::size_t row = 0; row < size; ++row) {
    const long double error = llx[row] - ax_[row];
    errors += error * error;
  }
  const auto n = static_cast<double>(size);
  const auto residual = static_cast<double>(std::sqrt(errors / squares_));
  const double tolerance = (16 + std::sqrt(n)) * std::numeric_limits<T>::epsilon();
  Outcome outcome{
      .metrics = {{"residual", residual}, {"logdet", logdet}, {"operations", n * n * n / 3}}};
  if (std::isnan(residual + logdet) || residual > tolerance) {
    outcome.problem = fmt::format(
        "The residual is {:.3g} and the log-determinant {:.6g}, but rounding explains only a "
        "residual of {:.3g}.",
        residual, logdet, tolerance);
  }
  return outcome;
}

template void FactorCheck::add_column(std::size_t, const float*);
template void FactorCheck::add_column(std::size_t, const double*);
template Outcome FactorCheck::judge(const Buffer<float>&, std::size_t) const;
template Outcome FactorCheck::judge(const Buffer<double>&, std::size_t) const;

}  // namespace cagtp::experiments
