#include "engine/algorithms/matrix_input.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace cagtp {
namespace {

/// Of the geometric mean of the two diagonal entries, which bounds an entry of a definite matrix.
constexpr double symmetry_tolerance = 1e-12;

std::string described(const data::Matrix& matrix) {
  return fmt::format("{} ({} × {})", matrix.name, matrix.rows, matrix.columns);
}

/// The row and column of the first entry that `is_bad(row, column, value)` in the smallest leading
/// block that holds one.
std::optional<std::pair<std::size_t, std::size_t>> first_bad(const data::Matrix& matrix,
                                                             const auto& is_bad) {
  std::optional<std::pair<std::size_t, std::size_t>> found;
  std::size_t block = SIZE_MAX;
  for (std::size_t row = 0; row < std::min(matrix.rows, block); ++row) {
    for (std::size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; ++at) {
      if (const std::size_t column = matrix.column_of[at];
          std::max(row, column) < block && is_bad(row, column, matrix.values[at])) {
        block = std::max(row, column);
        found = {row, column};
      }
    }
  }
  return found;
}

}  // namespace

ParameterInfo precision_parameter(const std::string& first) {
  return choice_parameter("precision", "Precision", {first, first == "f32" ? "f64" : "f32"},
                          "Single or double precision, for the data and the arithmetic.");
}

bool is_double(const Parameters& parameters) { return parameters.text("precision") == "f64"; }

const data::Matrix* loaded_matrix(const Setup& setup) {
  return setup.dataset != nullptr && setup.dataset->matrix ? &*setup.dataset->matrix : nullptr;
}

double entry_of(const data::Matrix& matrix, std::size_t row, std::size_t column) {
  const auto begin = matrix.column_of.begin() + matrix.row_starts[row];
  const auto end = matrix.column_of.begin() + matrix.row_starts[row + 1];
  const auto found = std::lower_bound(begin, end, column);
  return found != end && *found == column ? matrix.values[found - matrix.column_of.begin()] : 0;
}

void require_usable(const data::Matrix& matrix, const Parameters& parameters, double growth) {
  if (matrix.rows == 0 || matrix.columns == 0) {
    throw InputError{
        fmt::format("{} is empty. It needs at least one row and one column.", described(matrix))};
  }
  const double largest = (is_double(parameters) ? std::numeric_limits<double>::max()
                                                : std::numeric_limits<float>::max()) /
                         growth;
  const auto bad =
      first_bad(matrix, [&](std::size_t /*row*/, std::size_t /*column*/, double value) {
        return std::isnan(value) || std::abs(value) > largest;
      });
  if (!bad) {
    return;
  }
  const auto [row, column] = *bad;
  const double value = entry_of(matrix, row, column);
  throw InputError{fmt::format(
      "{} holds {} in row {}, column {} (counted from 1). {}", described(matrix),
      std::isnan(value) ? "NaN" : fmt::format("{}", value), row + 1, column + 1,
      !std::isfinite(value)   ? "Every entry must be a finite number."
      : is_double(parameters) ? "That is too large for f64. Scale the matrix."
                              : "That is too large for f32. Scale the matrix, or use f64.")};
}

std::string underflow_in(const data::Matrix& matrix, const Parameters& parameters) {
  const bool wide = is_double(parameters);
  const double least =
      wide ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    double largest = 0;
    for (std::size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; ++at) {
      largest = std::max(largest, std::abs(matrix.values[at]));
    }
    if (largest > 0 && largest < least) {
      return fmt::format(
          "{} underflows in {}: row {} (counted from 1) holds nothing above {:.3g}, which is too "
          "small for that precision. Scale the matrix{}.",
          described(matrix), parameters.text("precision"), row + 1, largest,
          wide ? "" : ", or use f64");
    }
  }
  return {};
}

Outcome unless_underflowed(Outcome outcome, const Setup& setup) {
  if (const data::Matrix* matrix = loaded_matrix(setup)) {
    if (std::string problem = underflow_in(*matrix, setup.parameters); !problem.empty()) {
      outcome.problem = std::move(problem);
    }
  }
  return outcome;
}

void require_symmetric(const data::Matrix& matrix, const std::string& experiment) {
  const std::string needs = experiment + " needs a symmetric positive definite matrix.";
  if (matrix.rows != matrix.columns) {
    throw InputError{fmt::format("{} is not square, and {}", described(matrix), needs)};
  }
  std::vector<double> roots(matrix.rows);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    roots[i] = std::sqrt(std::abs(entry_of(matrix, i, i)));
  }
  const auto bad = first_bad(matrix, [&](std::size_t i, std::size_t j, double value) {
    return std::abs(value - entry_of(matrix, j, i)) > symmetry_tolerance * roots[i] * roots[j];
  });
  if (bad) {
    const auto [i, j] = *bad;
    throw InputError{fmt::format(
        "{0} is not symmetric: row {1}, column {2} holds {3}, but row {2}, column {1} holds {4} "
        "(counted from 1). {5} A file that stores one triangle must say that it is symmetric.",
        described(matrix), i + 1, j + 1, entry_of(matrix, i, j), entry_of(matrix, j, i), needs)};
  }
}

}  // namespace cagtp
