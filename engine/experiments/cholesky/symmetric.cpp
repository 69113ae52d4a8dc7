#include "engine/experiments/cholesky/symmetric.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "engine/trace/errors.hpp"

namespace cagtp::experiments {
namespace {

/// Of the geometric mean of the two diagonal entries, which bounds an entry of a definite matrix.
constexpr double rounding = 1e-12;

double entry(const data::Matrix& matrix, std::size_t row, std::size_t column) {
  const auto begin = matrix.column_of.begin() + matrix.row_starts[row];
  const auto end = matrix.column_of.begin() + matrix.row_starts[row + 1];
  const auto found = std::lower_bound(begin, end, column);
  return found != end && *found == column ? matrix.values[found - matrix.column_of.begin()] : 0;
}

}  // namespace

void require_square(const data::Matrix& matrix) {
  if (matrix.rows != matrix.columns || matrix.rows == 0) {
    throw InputError{
        fmt::format("{} is {} × {}, but a Cholesky factorisation needs a square matrix that is "
                    "symmetric and positive definite.",
                    matrix.name, matrix.rows, matrix.columns)};
  }
}

void require_symmetric(const data::Matrix& matrix) {
  std::vector<double> roots(matrix.rows);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    roots[i] = std::sqrt(std::abs(entry(matrix, i, i)));
  }
  std::pair first{matrix.rows, matrix.rows};  // column and row, in the lower triangle
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t e = matrix.row_starts[i]; e < matrix.row_starts[i + 1]; ++e) {
      const std::size_t j = matrix.column_of[e];
      if (std::abs(matrix.values[e] - entry(matrix, j, i)) > rounding * roots[i] * roots[j]) {
        first = std::min(first, std::pair{std::min(i, j), std::max(i, j)});
      }
    }
  }
  if (const auto [column, row] = first; column < matrix.rows) {
    throw InputError{fmt::format(
        "{} is not symmetric: column {} holds {} in row {}, but its mirror image is {} (counted "
        "from 1). A file that stores one triangle must say that it is symmetric.",
        matrix.name, column + 1, entry(matrix, row, column), row + 1, entry(matrix, column, row))};
  }
}

}  // namespace cagtp::experiments
