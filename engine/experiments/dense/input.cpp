#include "engine/experiments/dense/input.hpp"

#include <cmath>

#include <fmt/core.h>

namespace cagtp::experiments::dense {

std::vector<double> probe_vector(std::size_t size) {
  constexpr std::uint64_t seed = 0xfffff;
  std::vector<double> probe(size);
  for (std::size_t i = 0; i < size; ++i) {
    const double drawn = noise(seed, i);
    probe[i] = std::copysign(0.75, drawn) + drawn / 2;
  }
  return probe;
}

ParameterInfo precision_parameter(const std::string& first) {
  return choice_parameter("precision", "Precision", {first, first == "f32" ? "f64" : "f32"},
                          "Single or double precision, for the data and all arithmetic.");
}

bool is_double(const Parameters& parameters) { return parameters.text("precision") == "f64"; }

const data::Matrix* loaded_matrix(const Setup& setup) {
  return setup.dataset != nullptr && setup.dataset->matrix ? &*setup.dataset->matrix : nullptr;
}

void require_finite(const data::Matrix& matrix, const Parameters& parameters) {
  const double largest = is_double(parameters) ? std::numeric_limits<double>::max()
                                               : std::numeric_limits<float>::max();
  std::size_t block = SIZE_MAX;
  std::string message;
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t e = matrix.row_starts[row]; e < matrix.row_starts[row + 1]; ++e) {
      const double value = matrix.values[e];
      const std::size_t column = matrix.column_of[e];
      if ((std::isnan(value) || std::abs(value) > largest) && std::max(row, column) < block) {
        block = std::max(row, column);
        // Of a symmetric pair, the entry above the diagonal comes first, and names that column.
        message =
            fmt::format("{} holds {} in column {}, row {} (counted from 1). {}", matrix.name,
                        std::isnan(value) ? "NaN" : fmt::format("{}", value), column + 1, row + 1,
                        std::isfinite(value) ? "That is too large for f32; set precision to f64."
                                             : "Every entry must be a finite number.");
      }
    }
  }
  if (!message.empty()) {
    throw InputError{message};
  }
}

}  // namespace cagtp::experiments::dense
