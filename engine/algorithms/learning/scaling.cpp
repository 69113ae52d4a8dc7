#include "engine/algorithms/learning/scaling.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/data/table.hpp"

namespace cagtp::learning {
namespace {

/// A feature this many times narrower than another adds under 0.1% to a squared distance.
constexpr double wide_ratio = 50;

void each_value(const Samples& samples, Rows rows, const auto& visit) {
  for (std::size_t r = 0; r < (rows.empty() ? samples.count : rows.size()); ++r) {
    const float* row = samples.row(rows.empty() ? r : rows[r]);
    for (std::size_t f = 0; f < samples.features; ++f) {
      visit(f, double{row[f]});
    }
  }
}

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
  if (scale == Scale::none) {
    return {};
  }
  const std::size_t n = samples.features;
  const auto count = static_cast<double>(rows.empty() ? samples.count : rows.size());
  std::vector<double> sums(n);
  std::vector<double> lows(n, HUGE_VAL);
  std::vector<double> highs(n, -HUGE_VAL);
  each_value(samples, rows, [&](std::size_t f, double value) {
    sums[f] += value;
    lows[f] = std::min(lows[f], value);
    highs[f] = std::max(highs[f], value);
  });
  Scaling scaling{lows, std::vector<double>(n)};
  if (scale == Scale::range) {
    std::ranges::transform(highs, lows, scaling.units.begin(), std::minus{});
    return scaling;
  }
  std::ranges::transform(sums, scaling.origins.begin(), [&](double sum) { return sum / count; });
  each_value(samples, rows, [&](std::size_t f, double value) {
    scaling.units[f] += (value - scaling.origins[f]) * (value - scaling.origins[f]);
  });
  for (std::size_t f = 0; f < n; ++f) {
    scaling.units[f] = highs[f] > lows[f] ? std::sqrt(scaling.units[f] / count) : 0;
  }
  return scaling;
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

Scaling scale_as_asked(Samples& samples, const Parameters& parameters, const Dataset& dataset,
                       Rows rows) {
  const Scale scale = scale_of(parameters, dataset);
  if (scale == Scale::none) {
    if (std::string remark = range_remark(samples, dataset, rows); !remark.empty()) {
      samples.remarks.push_back(std::move(remark));
    }
  }
  Scaling scaling = fit_scaling(samples, scale, rows);
  scaling.apply(samples);
  return scaling;
}

}  // namespace cagtp::learning
