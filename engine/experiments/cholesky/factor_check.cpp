#include "engine/experiments/cholesky/factor_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/dense/input.hpp"

namespace cagtp::experiments {

FactorCheck::FactorCheck(std::size_t size)
    : x_{dense::probe_vector(size)}, ax_(size), roots_(size) {}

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
  roots_[column] = std::sqrt(std::abs(static_cast<double>(values[column])));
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

template <class T>
std::string FactorCheck::singularity(const Buffer<T>& factor, std::size_t stride) const {
  constexpr int rounds = 3;
  constexpr double least_eigenvalue = 16 * double{std::numeric_limits<T>::epsilon()};
  const std::size_t size = x_.size();
  const std::size_t at_once = dense::values_at_once / stride + 1;
  const auto length = [](const std::vector<double>& values) {
    return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  };
  // Inverse iteration, with each row of L divided by its root. It nears the eigenvalue from above.
  std::vector<double> v = x_;
  std::vector<T> columns;
  for (int round = 0; round < rounds; ++round) {
    std::ranges::for_each(v, [before = length(v)](double& value) { value /= before; });
    dense::read_columns(factor, stride, [&](std::size_t column, const T* values) {
      if (column < size) {
        v[column] /= values[column] / roots_[column];
        for (std::size_t row = column + 1; row < size; ++row) {
          v[row] -= values[row] / roots_[row] * v[column];
        }
      }
    });
    for (std::size_t column = size, first = size; column-- > 0;) {
      if (column < first) {
        first -= std::min(first, at_once);
        columns.resize((column + 1 - first) * stride);
        factor.read(columns, first * stride);
      }
      const T* const values = &columns[(column - first) * stride];
      for (std::size_t row = column + 1; row < size; ++row) {
        v[column] -= values[row] / roots_[row] * v[row];
      }
      v[column] /= values[column] / roots_[column];
    }
    if (const double eigenvalue = 1 / length(v); !(eigenvalue > least_eigenvalue)) {
      return fmt::format(
          "The matrix is singular as far as this precision can tell: scaled to a unit diagonal, it "
          "has an eigenvalue of at most {:.3g}, so its log-determinant would be rounding error. "
          "{} the rows that depend on others, or add to the diagonal.",
          eigenvalue, sizeof(T) == 4 ? "Use f64, remove" : "Remove");
    }
  }
  return {};
}

template std::string FactorCheck::singularity(const Buffer<float>&, std::size_t) const;
template std::string FactorCheck::singularity(const Buffer<double>&, std::size_t) const;
template void FactorCheck::add_column(std::size_t, const float*);
template void FactorCheck::add_column(std::size_t, const double*);
template Outcome FactorCheck::judge(const Buffer<float>&, std::size_t) const;
template Outcome FactorCheck::judge(const Buffer<double>&, std::size_t) const;

}  // namespace cagtp::experiments
