#include "engine/algorithms/learning/scaling.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/algorithms/learning/unrounded.hpp"
#include "engine/data/table.hpp"

namespace cagtp::learning {
namespace {

/// A feature this many times narrower than another adds under 0.1% to a squared distance.
constexpr double wide_ratio = 50;

}  // namespace

void Scaling::apply(Samples& samples) const {
  for (std::size_t s = 0; s < samples.count; ++s) {
    float* row = samples.row(s);
    for (std::size_t f = 0; f < units.size(); ++f) {
      row[f] = units[f] > 0 ? static_cast<float>((row[f] - origins[f]) / units[f]) : 0;
    }
  }
}

Scaling fit_scaling(const Samples& samples, Scale scale, Rows rows) {
  return fit_scaling(unrounded(samples), scale, rows);
}

std::string range_remark(const Samples& samples, const Dataset& dataset, Rows rows) {
  // A scene's bands share one unit, so their ranges mean something.
  if (!dataset.table) {
    return {};
  }
  const std::vector<double> ranges = fit_scaling(samples, Scale::range, rows).units;
  const auto widest = std::ranges::max_element(ranges);
  const auto narrowest = std::ranges::min_element(
      ranges, {}, [](double range) { return range > 0 ? range : INFINITY; });
  if (ranges.empty() || *widest <= wide_ratio * *narrowest) {
    return {};
  }
  const auto name = [&](auto range) {
    const std::size_t column = samples.columns[static_cast<std::size_t>(range - ranges.begin())];
    const auto& names = dataset.table->column_names;
    return column < names.size() ? fmt::format("'{}'", names[column])
                                 : fmt::format("feature {}", column + 1);
  };
  return fmt::format(
      "The features differ widely in range: {} spans {:.3g} and {} spans {:.3g}, so the wide ones "
      "decide every distance. Set scale to standard or range to weigh them alike.",
      name(widest), *widest, name(narrowest), *narrowest);
}

Scale scale_of(const Parameters& parameters, const Dataset& dataset) {
  const std::string& name = parameters.text("scale");
  if (name == "standard" || (name == "auto" && !dataset.table)) {
    return Scale::standard;
  }
  return name == "range" ? Scale::range : Scale::none;
}

}  // namespace cagtp::learning
