#include "engine/algorithms/sparse/matrices.hpp"

#include <algorithm>
#include <cmath>

namespace cagtp::sparse {
namespace {

data::Matrix square_matrix(std::string name, std::size_t n, std::size_t entries) {
  data::Matrix matrix{.name = std::move(name), .rows = n, .columns = n, .row_starts = {0}};
  matrix.row_starts.reserve(n + 1);
  matrix.column_of.reserve(entries);
  matrix.values.reserve(entries);
  return matrix;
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

}  // namespace cagtp::sparse
