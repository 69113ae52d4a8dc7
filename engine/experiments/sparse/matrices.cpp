#include "engine/experiments/sparse/matrices.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/trace/errors.hpp"

namespace cagtp::experiments::sparse {
namespace {

/// Of the geometric mean of the two diagonal entries: a matrix that was assembled in floating point
/// is symmetric only up to rounding.
constexpr double symmetry_tolerance = 1e-12;

data::Matrix square_matrix(std::string name, std::size_t n, std::size_t entries) {
  data::Matrix matrix{.name = std::move(name), .rows = n, .columns = n, .row_starts = {0}};
  matrix.row_starts.reserve(n + 1);
  matrix.column_of.reserve(entries);
  matrix.values.reserve(entries);
  return matrix;
}

std::string described(const data::Matrix& matrix) {
  return fmt::format("{} ({} × {})", matrix.name, matrix.rows, matrix.columns);
}

}  // namespace

data::Matrix poisson_matrix(std::size_t n) {
  std::size_t width = 1;
  while (width * width < n) {
    ++width;
  }
  auto matrix = square_matrix("The Poisson matrix", n, 5 * n);
  const auto add_if = [&](bool present, std::size_t column, double value) {
    if (present) {
      matrix.column_of.push_back(static_cast<std::uint32_t>(column));
      matrix.values.push_back(value);
    }
  };
  for (std::size_t row = 0; row < n; ++row) {
    add_if(row >= width, row - width, -1);
    add_if(row % width > 0, row - 1, -1);
    add_if(true, row, 4);
    add_if((row + 1) % width > 0 && row + 1 < n, row + 1, -1);
    add_if(row + width < n, row + width, -1);
    matrix.row_starts.push_back(static_cast<std::uint32_t>(matrix.entries()));
  }
  return matrix;
}

data::Matrix random_matrix(std::size_t n, std::size_t row_entries, std::uint64_t seed) {
  const std::size_t length = std::min(row_entries, n);
  auto matrix = square_matrix("The random matrix", n, n * length);
  Random random{seed};
  std::vector<std::uint32_t> columns(length);
  for (std::size_t row = 0; row < n; ++row) {
    // Sorted draws from a shorter range, each moved up by its place, are distinct.
    std::ranges::generate(columns, [&] { return random.below(n - length + 1); });
    std::ranges::sort(columns);
    for (std::uint32_t i = 0; i < length; ++i) {
      matrix.column_of.push_back(columns[i] + i);
      matrix.values.push_back(random.between(-1, 1));
    }
    matrix.row_starts.push_back(static_cast<std::uint32_t>(matrix.entries()));
  }
  return matrix;
}

void require_usable(const data::Matrix& matrix, double largest) {
  if (matrix.rows == 0 || matrix.columns == 0) {
    throw InputError{
        fmt::format("{} is empty. It needs at least one row and one column.", described(matrix))};
  }
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; ++at) {
      if (const double value = matrix.values[at]; !(std::abs(value) <= largest)) {
        throw InputError{fmt::format(
            "{} has {} in row {}, column {}{}", described(matrix),
            std::isnan(value) ? "NaN" : fmt::format("{}", value), row + 1, matrix.column_of[at] + 1,
            std::isfinite(value)
                ? ", so products could overflow in this precision. Scale the matrix, or use f64."
                : ". Every entry must be finite.")};
      }
    }
  }
}

void require_symmetric_with_positive_diagonal(const data::Matrix& matrix, double smallest) {
  if (matrix.rows != matrix.columns) {
    throw InputError{fmt::format(
        "{} is not square. Conjugate gradients need a symmetric positive definite matrix.",
        described(matrix))};
  }
  std::vector<double> roots(matrix.rows);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    roots[i] = std::sqrt(std::abs(entry_of(matrix, i, i)));
  }
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t at = matrix.row_starts[i]; at < matrix.row_starts[i + 1]; ++at) {
      const std::size_t j = matrix.column_of[at];
      if (const double mirrored = entry_of(matrix, j, i);
          std::abs(matrix.values[at] - mirrored) > symmetry_tolerance * roots[i] * roots[j]) {
        throw InputError{fmt::format(
            "{} is not symmetric: row {}, column {} holds {}, but row {}, column {} holds {}. "
            "Conjugate gradients need a symmetric positive definite matrix.",
            described(matrix), i + 1, j + 1, matrix.values[at], j + 1, i + 1, mirrored)};
      }
    }
  }
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    if (const double value = entry_of(matrix, i, i); value < smallest) {
      throw InputError{fmt::format(
          "{} is not positive definite{}: its diagonal holds {} in column {}. Conjugate gradients "
          "need a matrix that is.",
          described(matrix), value > 0 ? " in this precision" : "", value, i + 1)};
    }
  }
}

double entry_of(const data::Matrix& matrix, std::size_t row, std::size_t column) {
  const std::uint32_t* columns = matrix.column_of.data();
  const std::uint32_t* end = columns + matrix.row_starts[row + 1];
  const std::uint32_t* found = std::lower_bound(columns + matrix.row_starts[row], end, column);
  return found != end && *found == column ? matrix.values[static_cast<std::size_t>(found - columns)]
                                          : 0;
}

Product reference_product(const data::Matrix& matrix, const std::vector<double>& x) {
  Product product{std::vector<double>(matrix.rows), std::vector<double>(matrix.rows)};
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    long double sum = 0;
    double size = 0;
    for (std::size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; ++at) {
      const double factor = x[matrix.column_of[at]];
      sum += static_cast<long double>(matrix.values[at]) * factor;
      size += std::abs(matrix.values[at] * factor);
    }
    product.values[row] = static_cast<double>(sum);
    product.sizes[row] = size;
  }
  return product;
}

double norm_of(const std::vector<double>& values) {
  long double sum = 0;
  for (const long double value : values) {
    sum += value * value;
  }
  return static_cast<double>(std::sqrt(sum));
}

}  // namespace cagtp::experiments::sparse
