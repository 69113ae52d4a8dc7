#include "engine/data/detail/sparse.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"

namespace cagtp::data::detail {

void check_matrix_size(const std::filesystem::path& path, std::uint64_t rows, std::uint64_t columns,
                       std::uint64_t entries) {
  const std::string shape = fmt::format("{} × {}", units::count(rows), units::count(columns));
  if (rows == 0 || columns == 0) {
    refuse(path, fmt::format("holds an empty matrix ({}). Save the matrix again.", shape));
  }
  if (std::max(rows, columns) > max_matrix_side) {
    refuse(path, fmt::format("is {}, and the limit is {} rows or columns. Use a smaller matrix.",
                             shape, units::count(max_matrix_side)));
  }
  if (entries > max_matrix_entries) {
    refuse(path, fmt::format("is {} with {} entries, and the limit is {}. Use a smaller matrix.",
                             shape, units::count(entries), units::count(max_matrix_entries)));
  }
}

Matrix from_entries(std::size_t rows, std::size_t columns, std::vector<Entry> entries) {
  Matrix matrix{.rows = rows, .columns = columns};
  std::vector<std::uint32_t>& starts = matrix.row_starts;
  starts.resize(rows + 1);
  for (const Entry& entry : entries) {
    ++starts[entry.row];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  // Filling each row from its end leaves `starts` at its beginning, and its entries in order.
  std::vector<Entry> by_row(entries.size());
  for (std::size_t i = entries.size(); i-- > 0;) {
    by_row[--starts[entries[i].row]] = entries[i];
  }
  std::vector<Entry>{}.swap(entries);

  matrix.column_of.reserve(by_row.size());
  matrix.values.reserve(by_row.size());
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span own = std::span{by_row}.subspan(starts[row], starts[row + 1] - starts[row]);
    const auto before = [](const Entry& a, const Entry& b) { return a.column < b.column; };
    if (!std::is_sorted(own.begin(), own.end(), before)) {
      std::stable_sort(own.begin(), own.end(), before);
    }
    starts[row] = static_cast<std::uint32_t>(matrix.entries());
    for (const Entry& entry : own) {
      if (matrix.entries() > starts[row] && matrix.column_of.back() == entry.column) {
        matrix.values.back() += entry.value;
      } else {
        matrix.column_of.push_back(entry.column);
        matrix.values.push_back(entry.value);
      }
    }
  }
  starts[rows] = static_cast<std::uint32_t>(matrix.entries());
  return matrix;
}

Matrix from_dense(std::size_t rows, std::size_t columns, std::vector<double> values) {
  Matrix matrix{.rows = rows, .columns = columns, .row_starts = {0}, .values = std::move(values)};
  matrix.column_of.reserve(matrix.entries());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      matrix.column_of.push_back(column);
    }
    matrix.row_starts.push_back(static_cast<std::uint32_t>(matrix.column_of.size()));
  }
  return matrix;
}

}  // namespace cagtp::data::detail
