#include "engine/experiments/mixed/split.hpp"

#include <algorithm>
#include <numeric>

#include "engine/algorithms/sparse/matrices.hpp"

namespace cagtp::experiments::mix {
namespace {

using kernels::sparse::LongRow;

/// A row is long if its threads would need more than this many loads each.
constexpr std::uint32_t most_loads = 4 * kernels::sparse::depth;

/// Gives each lane entries whose x lie in neighbouring banks of shared memory, so that the lanes of
/// a row seldom want the same bank at the same time.
void spread_over_banks(std::vector<std::uint32_t>& entries,
                       const std::vector<std::uint32_t>& column_of, std::uint32_t lanes) {
  std::vector<std::uint32_t> sorted = entries;
  std::sort(sorted.begin(), sorted.end(), [&](std::uint32_t a, std::uint32_t b) {
    const auto bank = [&](std::uint32_t at) { return column_of[at] % 8 * 16 + column_of[at] % 16; };
    return std::pair{bank(a), a} < std::pair{bank(b), b};
  });
  auto next = sorted.begin();
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    for (std::size_t place = lane; place < entries.size(); place += lanes) {
      entries[place] = *next++;
    }
  }
}

std::vector<std::uint32_t> even_cuts(const std::vector<std::uint32_t>& row_starts,
                                     std::size_t task_entries) {
  const auto rows = static_cast<std::uint32_t>(row_starts.size() - 1);
  const auto cost_before = [&](std::uint32_t row) { return std::size_t{row_starts[row]} + row; };
  const std::size_t tasks = (cost_before(rows) + task_entries - 1) / task_entries;
  std::vector<std::uint32_t> cuts{0};
  for (std::uint32_t row = 1; row < rows; ++row) {
    if (cost_before(row) * tasks >= cost_before(rows) * cuts.size()) {
      cuts.push_back(row);
    }
  }
  cuts.push_back(rows);
  return cuts;
}

}  // namespace

template <class T>
SplitMatrix<T>::SplitMatrix(const Device& device, const data::Matrix& matrix,
                            std::size_t task_entries) {
  const std::uint32_t lanes = kernels::sparse::lanes_for(matrix.rows, matrix.entries());
  const std::uint32_t longest = lanes * most_loads;
  std::vector<std::uint32_t> row_starts{0};
  std::vector<std::uint32_t> column_of;
  std::vector<T> values;
  column_of.reserve(matrix.entries());
  values.reserve(matrix.entries());
  const bool narrow = matrix.columns <= kernels::sparse::narrow_columns;
  std::vector<std::uint32_t> order;
  const auto add_row = [&](std::uint32_t begin, std::uint32_t end) {
    order.resize(end - begin);
    std::iota(order.begin(), order.end(), begin);
    if (narrow && lanes > 1) {
      spread_over_banks(order, matrix.column_of, lanes);
    }
    for (const std::uint32_t entry : order) {
      column_of.push_back(matrix.column_of[entry]);
      values.push_back(static_cast<T>(matrix.values[entry]));
    }
    row_starts.push_back(static_cast<std::uint32_t>(values.size()));
  };

  std::vector<LongRow> long_rows;
  for (std::uint32_t row = 0; row < matrix.rows; ++row) {
    const std::uint32_t begin = matrix.row_starts[row];
    const std::uint32_t end = matrix.row_starts[row + 1];
    add_row(begin, end - begin > longest ? begin : end);
    if (end - begin > longest) {
      long_rows.push_back({.row = row});
    }
  }
  for (LongRow& row : long_rows) {
    const std::uint32_t end = matrix.row_starts[row.row + 1];
    row.first_slice = static_cast<std::uint32_t>(row_starts.size() - 1);
    for (std::uint32_t begin = matrix.row_starts[row.row]; begin < end; begin += longest) {
      add_row(begin, std::min(begin + longest, end));
    }
    row.end_slice = static_cast<std::uint32_t>(row_starts.size() - 1);
  }

  cuts_ = even_cuts(row_starts, task_entries);
  row_starts_ = {device, row_starts};
  if (narrow) {
    narrow_column_of_ = {device, sparse::converted<std::uint16_t>(column_of)};
  } else {
    column_of_ = {device, column_of};
  }
  values_ = {device, values};
  long_rows_ = {device, long_rows};
  csr_ = {device,
          std::vector{kernels::sparse::SplitCsr<T>{
              row_starts_.data(), narrow_column_of_.data(), column_of_.data(), values_.data(),
              long_rows_.data(), static_cast<std::uint32_t>(long_rows.size()), cuts_.back(),
              static_cast<std::uint32_t>(matrix.columns), lanes}}};
}

template class SplitMatrix<float>;
template class SplitMatrix<double>;

}  // namespace cagtp::experiments::mix
