#include "engine/experiments/classify/baseline.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cagtp::experiments::classification {
namespace {

/// A column's training pixel that is nearest to the current row.
struct Site {
  std::int64_t column;
  std::int64_t row;
  std::int64_t from = 0;  // the first column for which it is the nearest of all

  [[nodiscard]] std::int64_t squared_distance(std::int64_t to_row, std::int64_t to_column) const {
    return (row - to_row) * (row - to_row) + (column - to_column) * (column - to_column);
  }
};

/// Adds a site to the right of those that are nearest somewhere along the row.
void add_to_envelope(std::vector<Site>& envelope, Site site, std::int64_t row,
                     std::int64_t columns) {
  while (!envelope.empty() && site.squared_distance(row, envelope.back().from) <
                                  envelope.back().squared_distance(row, envelope.back().from)) {
    envelope.pop_back();
  }
  if (!envelope.empty()) {
    const Site& last = envelope.back();
    site.from = 1 + (site.squared_distance(row, 0) - last.squared_distance(row, 0)) /
                        (2 * (site.column - last.column));
  }
  if (site.from < columns) {
    envelope.push_back(site);
  }
}

}  // namespace

Baseline baseline_of(const learning::Split& split, const data::GroundTruth& truth,
                     std::span<const learning::ClassId> mapped, int window) {
  const auto rows = static_cast<std::int64_t>(truth.rows);
  const auto columns = static_cast<std::int64_t>(truth.columns);
  std::vector<std::vector<std::uint32_t>> training_rows(truth.columns);
  for (std::size_t p = 0; p < split.uses.size(); ++p) {
    if (split.uses[p] == learning::training) {
      training_rows[p % truth.columns].push_back(static_cast<std::uint32_t>(p / truth.columns));
    }
  }
  const auto near =
      learning::near_training(split.uses, truth.columns, static_cast<std::size_t>(window / 2));
  Baseline baseline;
  std::vector<std::size_t> nearest(truth.columns);
  std::vector<Site> envelope;
  for (std::int64_t row = 0; row < rows; ++row) {
    envelope.clear();
    for (std::int64_t column = 0; column < columns; ++column) {
      const std::vector<std::uint32_t>& own = training_rows[column];
      std::size_t& at = nearest[column];
      while (at + 1 < own.size() && own[at + 1] - row < row - own[at]) {
        ++at;
      }
      if (!own.empty()) {
        add_to_envelope(envelope, {column, own[at]}, row, columns);
      }
    }
    auto site = envelope.begin();
    for (std::int64_t column = 0; column < columns && !envelope.empty(); ++column) {
      site += site + 1 != envelope.end() && site[1].from == column ? 1 : 0;
      const auto p = static_cast<std::size_t>(row * columns + column);
      if (split.uses[p] == learning::testing && mapped[p] != 0) {
        baseline.nearest.add(truth.classes[p], truth.classes[site->row * columns + site->column]);
        baseline.overlap += near[p];
      }
    }
  }
  baseline.overlap /= static_cast<double>(std::max<std::uint64_t>(1, baseline.nearest.total()));
  return baseline;
}

}  // namespace cagtp::experiments::classification
