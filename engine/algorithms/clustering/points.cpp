#include "engine/algorithms/clustering/points.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/algorithms/learning/unrounded.hpp"
#include "engine/base/divide_up.hpp"
#include "engine/data/table.hpp"
#include "kernels/learn/kmeans.hpp"

namespace cagtp::clustering {
namespace {

constexpr float least_range = 1 / learning::largest_value;

void require_distances(const learning::Unrounded& points, const Dataset& dataset) {
  if (const double widest = std::ranges::max(fit_scaling(points, learning::Scale::range).units);
      widest > 0 && widest < least_range) {
    throw InputError{fmt::format(
        "The values of {} differ by at most {:.3g}, which is so small that their squared distances "
        "vanish in FP32. Set scale to standard or range.",
        learning::name_of(dataset), widest)};
  }
}

Points points_of_table(const Dataset& dataset, learning::Scale scale) {
  Points points = learning::outline_of(*dataset.table);
  const learning::Unrounded source = learning::unrounded(*dataset.table, points.columns);
  points.origins = data::rows_in_file(*dataset.table);
  constexpr std::size_t unit = kernels::kmeans::row_unit;
  points.stride = divide_up(points.features, unit) * unit;
  if (scale != learning::Scale::none) {
    points.values = scaled_values(source, fit_scaling(source, scale), points.stride);
    return points;
  }
  require_distances(source, dataset);
  points.values = scaled_values(source, fit_shift(source), points.stride);
  if (std::string remark = learning::range_remark(points, dataset); !remark.empty()) {
    points.remarks.push_back(std::move(remark));
  }
  return points;
}

}  // namespace

Points points_of(const Dataset& dataset, const Parameters& parameters) {
  const learning::Scale scale = learning::scale_of(parameters, dataset);
  if (dataset.table) {
    return points_of_table(dataset, scale);
  }
  Points points = learning::samples_of(dataset, kernels::kmeans::row_unit);
  learning::Unrounded source = learning::unrounded(points);
  source.ranks = dataset.ranks;
  if (scale == learning::Scale::none) {
    require_distances(source, dataset);
  }
  fit_scaling(source, scale).apply(points);
  return points;
}

Points points_of(const data::Scene& scene, const std::string& scale) {
  return points_of(Dataset{scene}, {{learning::scale_parameter("none")}, {{"scale", scale}}});
}

}  // namespace cagtp::clustering
