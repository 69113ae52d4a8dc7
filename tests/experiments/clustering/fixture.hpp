#pragma once

#include <functional>
#include <random>

#include "engine/data/table.hpp"
#include "tests/support/rig.hpp"

namespace cagtp::test {

/// A table of value(row, column). With `classes`, its rows take those labels in turn.
inline Dataset table_of(std::size_t rows, std::size_t columns,
                        const std::function<double(std::size_t, std::size_t)>& value,
                        const std::vector<std::string>& classes = {}) {
  data::Table table{.name = "points.csv", .rows = rows, .columns = columns, .classes = classes};
  for (std::size_t at = 0; at < rows * columns; ++at) {
    table.values.push_back(value(at / columns, at % columns));
  }
  for (std::size_t row = 0; row < rows && !classes.empty(); ++row) {
    table.labels.push_back(static_cast<std::uint32_t>(row % classes.size()));
  }
  return {.table = std::make_shared<data::Table>(std::move(table))};
}

/// Row r lies in blob r % `count`, and the blobs are far apart.
inline Dataset blobs_of(std::size_t rows, std::size_t columns, std::size_t count,
                        const std::vector<std::string>& classes = {}) {
  std::mt19937 random{5};
  std::normal_distribution<double> noise;
  const auto value = [&](std::size_t row, std::size_t) {
    return 30.0 * static_cast<double>(row % count) + noise(random);
  };
  return table_of(rows, columns, value, classes);
}

}  // namespace cagtp::test
