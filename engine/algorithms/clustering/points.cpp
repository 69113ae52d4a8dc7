#include "engine/algorithms/clustering/points.hpp"

#include <algorithm>
#include <cmath>

#include "engine/algorithms/learning/options.hpp"
#include "engine/algorithms/learning/scaling.hpp"
#include "engine/data/table.hpp"
#include "kernels/learn/kmeans.hpp"

namespace cagtp::clustering {
namespace {

constexpr float least_range = 1 / learning::largest_value;

/// FP32 would lose the differences in a column, such as a time, that lies this many of its own
/// ranges from zero.
constexpr double far_ratio = 1000;

/// Counts those columns from their lowest value, which changes no distance.
void move_far_columns(const data::Table& table, Points& points) {
  std::vector<double> lows(table.columns, HUGE_VAL);
  std::vector<double> highs(table.columns, -HUGE_VAL);
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t c = 0; c < table.columns; ++c) {
      lows[c] = std::min(lows[c], table.values[row * table.columns + c]);
      highs[c] = std::max(highs[c], table.values[row * table.columns + c]);
    }
  }
  for (std::size_t c = 0; c < table.columns; ++c) {
    if (std::abs(lows[c]) > far_ratio * (highs[c] - lows[c])) {
      for (std::size_t row = 0; row < table.rows; ++row) {
        points.row(row)[c] = static_cast<float>(table.values[row * table.columns + c] - lows[c]);
      }
    }
  }
}

}  // namespace

Points points_of(const Dataset& dataset, const Parameters& parameters) {
  Points points = learning::samples_of(dataset, kernels::kmeans::row_unit);
  if (dataset.table) {
    move_far_columns(*dataset.table, points);
  }
  learning::scale_as_asked(points, parameters, dataset);
  const auto [low, high] = std::ranges::minmax(points.values);
  if (low < high && high - low < least_range) {
    points.remarks.emplace_back(
        "The values are so small that their squared distances vanish in FP32. Set scale to "
        "standard or range.");
  }
  return points;
}

Points points_of(const data::Scene& scene, const std::string& scale) {
  return points_of(Dataset{scene}, {{learning::scale_parameter("none")}, {{"scale", scale}}});
}

}  // namespace cagtp::clustering
