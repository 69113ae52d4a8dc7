#include "engine/experiments/kmeans/points.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/trace/errors.hpp"
#include "engine/trace/units.hpp"
#include "kernels/learn/kmeans.hpp"

namespace cagtp::experiments {
namespace {

/// Squared distances of larger values overflow FP32.
constexpr float largest_value = 1e15F;

struct BandSummary {
  double sum = 0;
  double squares = 0;  // about the mean
  float low = INFINITY;
  float high = -INFINITY;
};

void rescale(Points& points, std::size_t bands, bool standard) {
  std::vector<BandSummary> summaries(bands);
  const auto each_value = [&](auto visit) {
    for (std::size_t p = 0; p < points.count; ++p) {
      for (std::size_t b = 0; b < bands; ++b) {
        visit(summaries[b], points.values[p * points.stride + b]);
      }
    }
  };
  const auto count = static_cast<double>(points.count);
  each_value([](BandSummary& band, float value) {
    band = {band.sum + value, 0, std::min(band.low, value), std::max(band.high, value)};
  });
  each_value([&](BandSummary& band, float value) {
    band.squares += (value - band.sum / count) * (value - band.sum / count);
  });
  each_value([&](const BandSummary& band, float& value) {
    const double origin = standard ? band.sum / count : band.low;
    const double unit = standard ? std::sqrt(band.squares / count) : double{band.high} - band.low;
    value = band.high > band.low ? static_cast<float>((value - origin) / unit) : 0;
  });
}

}  // namespace

Points points_of(const data::Scene& scene, const std::string& scale) {
  std::vector<std::size_t> bands;
  for (std::size_t b = 0; b < scene.bands; ++b) {
    for (std::size_t p = 0; p < scene.pixels(); ++p) {
      if (std::isfinite(scene.values[p * scene.bands + b])) {
        bands.push_back(b);
        break;
      }
    }
  }
  constexpr std::size_t unit = kernels::kmeans::row_unit;
  Points points{.stride = (bands.size() + unit - 1) / unit * unit};
  points.values.reserve(scene.pixels() * points.stride);
  for (std::size_t p = 0; p < scene.pixels() && !bands.empty(); ++p) {
    const float* pixel = &scene.values[p * scene.bands];
    if (std::ranges::all_of(bands, [&](std::size_t b) { return std::isfinite(pixel[b]); })) {
      std::ranges::transform(bands, std::back_inserter(points.values),
                             [&](std::size_t b) { return pixel[b]; });
      points.values.resize(++points.count * points.stride);
      points.pixels.push_back(static_cast<std::uint32_t>(p));
    }
  }
  if (points.count == 0) {
    throw InputError{
        fmt::format("{} has no pixel whose values are all finite numbers.", scene.name)};
  }
  if (bands.size() < scene.bands) {
    points.remarks.push_back(fmt::format("{} of {} bands hold no finite number and were left out.",
                                         scene.bands - bands.size(), scene.bands));
  }
  if (points.count < scene.pixels()) {
    points.remarks.push_back(fmt::format(
        "{} of {} pixels hold NaN or infinity and were left out; the map shows them as 0.",
        units::count(scene.pixels() - points.count), units::count(scene.pixels())));
  }
  const auto huge =
      std::ranges::find_if(points.values, [](float v) { return std::abs(v) > largest_value; });
  if (huge != points.values.end()) {
    throw InputError{fmt::format(
        "{} holds the value {:g}; distances in FP32 allow up to {:g}. If that marks missing data, "
        "replace it with NaN.",
        scene.name, *huge, largest_value)};
  }
  if (scale != "none") {
    rescale(points, bands.size(), scale == "standard");
  }
  return points;
}

}  // namespace cagtp::experiments
