#include "engine/algorithms/learning/unrounded.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/table.hpp"

namespace cagtp::learning {
namespace {

/// At this many times its spread from zero, FP32 keeps four digits of a feature's differences.
constexpr double far_ratio = 1000;
constexpr std::size_t most_for_a_median = 500;

std::size_t count_of(const Unrounded& samples, Rows rows) {
  return rows.empty() ? samples.count : rows.size();
}

/// Calls visit(place among the rows, feature, value) for every `step`th row.
void each_unrounded(const Unrounded& samples, Rows rows, const auto& visit, std::size_t step = 1) {
  std::vector<double> values(samples.features);
  for (std::size_t r = 0; r < count_of(samples, rows); r += step) {
    samples.read(rows.empty() ? r : rows[r], values);
    for (std::size_t f = 0; f < values.size(); ++f) {
      visit(r, f, values[f]);
    }
  }
}

}  // namespace

Unrounded unrounded(const data::Table& table, std::vector<std::size_t> columns) {
  const std::size_t features = columns.size();
  return {table.name, table.rows, features,
          [&table, columns = std::move(columns)](std::size_t row, std::span<double> values) {
            std::ranges::transform(columns, values.begin(), [&](std::size_t column) {
              return table.values[row * table.columns + column];
            });
          }};
}

Unrounded unrounded(const Samples& samples) {
  return {"The input", samples.count, samples.features,
          [&samples](std::size_t sample, std::span<double> values) {
            std::copy_n(samples.row(sample), values.size(), values.begin());
          }};
}

Samples outline_of(const data::Table& table) {
  Samples samples{.count = table.rows, .origins = std::vector<std::uint32_t>(table.rows)};
  std::iota(samples.origins.begin(), samples.origins.end(), 0);
  for (std::size_t c = 0; c < table.columns; ++c) {
    if (!std::ranges::binary_search(table.unused, c)) {
      samples.columns.push_back(c);
    }
  }
  samples.features = samples.columns.size();
  for (const std::uint32_t label : table.labels) {
    samples.classes.push_back(static_cast<ClassId>(label + 1));
  }
  return samples;
}

Scaling fit_scaling(const Unrounded& samples, Scale scale, Rows rows) {
  if (scale == Scale::none) {
    return {};
  }
  const std::size_t n = samples.features;
  const auto count = static_cast<double>(samples.ranks.reduced(count_of(samples, rows)));
  std::vector<double> sums(n);
  std::vector<double> lows(n, HUGE_VAL);
  std::vector<double> highs(n, -HUGE_VAL);
  each_unrounded(samples, rows, [&](std::size_t /*row*/, std::size_t f, double value) {
    sums[f] += value;
    lows[f] = std::min(lows[f], value);
    highs[f] = std::max(highs[f], value);
  });
  samples.ranks.reduce(sums);
  samples.ranks.reduce(lows, Ranks::Join::least);
  samples.ranks.reduce(highs, Ranks::Join::most);
  Scaling scaling{lows, std::vector<double>(n)};
  if (scale == Scale::range) {
    std::ranges::transform(highs, lows, scaling.units.begin(), std::minus{});
    return scaling;
  }
  std::ranges::transform(sums, scaling.origins.begin(), [&](double sum) { return sum / count; });
  // Powers of two, which keep the squares within FP64 and change none of their digits.
  std::vector<double> sizes(n);
  std::ranges::transform(highs, lows, sizes.begin(), [](double high, double low) {
    return high > low ? std::ldexp(1.0, std::ilogb(high - low)) : 1;
  });
  each_unrounded(samples, rows, [&](std::size_t /*row*/, std::size_t f, double value) {
    const double deviation = (value - scaling.origins[f]) / sizes[f];
    scaling.units[f] += deviation * deviation;
  });
  samples.ranks.reduce(scaling.units);
  for (std::size_t f = 0; f < n; ++f) {
    scaling.units[f] = highs[f] > lows[f] ? sizes[f] * std::sqrt(scaling.units[f] / count) : 0;
  }
  return scaling;
}

Scaling fit_shift(const Unrounded& samples, Rows rows) {
  std::vector<std::vector<double>> features(samples.features);
  each_unrounded(
      samples, rows,
      [&](std::size_t /*row*/, std::size_t f, double value) { features[f].push_back(value); },
      count_of(samples, rows) / most_for_a_median + 1);
  Scaling shift{std::vector<double>(features.size()), std::vector<double>(features.size(), 1)};
  bool any = false;
  for (std::size_t f = 0; f < features.size() && !features[f].empty(); ++f) {
    // Quartiles, so that a few zeros in place of missing values do not hide it.
    std::vector<double>& values = features[f];
    std::ranges::sort(values);
    const std::size_t quarter = values.size() / 4;
    double spread = values[values.size() - 1 - quarter] - values[quarter];
    spread = spread > 0 ? spread : values.back() - values.front();
    if (const double median = values[values.size() / 2];
        std::abs(median) > far_ratio * (spread > 0 ? spread : 1)) {
      shift.origins[f] = median;
      any = true;
    }
  }
  return any ? shift : Scaling{};
}

std::vector<float> scaled_values(const Unrounded& samples, const Scaling& scaling,
                                 std::size_t stride, Rows rows) {
  std::vector<float> values(count_of(samples, rows) * stride);
  const bool plain = scaling.units.empty();
  each_unrounded(samples, rows, [&](std::size_t r, std::size_t f, double value) {
    const double unit = plain ? 1 : scaling.units[f];
    const double scaled = unit > 0 ? (value - (plain ? 0 : scaling.origins[f])) / unit : 0;
    if (std::isnan(scaled) || (unit == 1 && std::abs(scaled) > largest_value)) {
      throw InputError{fmt::format(
          "{} holds {:g} in sample {}, feature {}; distances in FP32 allow up to {:g}. Set scale "
          "to standard or range, or write that feature in another unit.",
          samples.name, value, (rows.empty() ? r : rows[r]) + 1, f + 1, largest_value)};
    }
    // So far beyond the samples that were fitted, its exact place makes no difference.
    values[r * stride + f] =
        static_cast<float>(std::clamp<double>(scaled, -largest_value, largest_value));
  });
  return values;
}

}  // namespace cagtp::learning
