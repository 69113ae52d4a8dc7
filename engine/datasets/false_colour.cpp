#include "engine/datasets/false_colour.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/strips.hpp"

namespace cagtp {
namespace {

/// Near infrared, red and green, or what is closest to them, but no bad band if there is another.
std::array<std::size_t, 3> default_bands(const data::Scene& scene) {
  // Without wavelengths, a sensor of many bands is taken to span 400 to 2500 nm.
  const std::size_t n = scene.bands;
  std::array<std::size_t, 3> bands = n >= 16 ? std::array{n / 4, n * 27 / 200, n * 17 / 200}
                                             : std::array<std::size_t, 3>{0, (n - 1) / 2, n - 1};
  std::vector<double> places(n);
  std::iota(places.begin(), places.end(), 0);
  std::array<double, 3> wanted{places[bands[0]], places[bands[1]], places[bands[2]]};
  if (n >= 3 && !scene.wavelengths.empty()) {
    const auto [shortest, longest] = std::ranges::minmax(scene.wavelengths);
    if (const double nm = longest < 100 ? 1e-3 : 1; shortest < 600 * nm && longest > 620 * nm) {
      places = scene.wavelengths;
      wanted = longest > 760 * nm ? std::array{860 * nm, 650 * nm, 550 * nm}
                                  : std::array{640 * nm, 550 * nm, 460 * nm};
    }
  }
  for (const std::size_t bad : scene.bad_bands) {
    places[bad] += 1e9;
  }
  for (std::size_t channel = 0; channel < bands.size(); ++channel) {
    const auto distance = [&](double place) { return std::abs(place - wanted[channel]); };
    bands[channel] =
        static_cast<std::size_t>(std::ranges::min_element(places, {}, distance) - places.begin());
  }
  return bands;
}

std::array<std::size_t, 3> bands_for(const data::Scene& scene, const trace::Composite& composite) {
  if (std::isnan(composite.clip) || composite.clip < 0 || composite.clip >= 0.5) {
    throw InputError{fmt::format(
        "A stretch cannot clip {} at each end. Use a share from 0 to below 0.5.", composite.clip)};
  }
  std::array<std::size_t, 3> bands = default_bands(scene);
  const std::array chosen{composite.red, composite.green, composite.blue};
  for (std::size_t channel = 0; channel < bands.size(); ++channel) {
    if (chosen[channel] > scene.bands) {
      throw InputError{fmt::format("{} has no band {}. Choose one from 1 to {}.", scene.name,
                                   chosen[channel], scene.bands)};
    }
    bands[channel] = chosen[channel] == 0 ? bands[channel] : chosen[channel] - 1;
  }
  return bands;
}

bool is_known(float value, const data::Scene& scene) {
  return std::isfinite(value) && value != scene.no_data;
}

/// Of every third value, from `channel` on.
std::pair<double, double> limits_of(const std::vector<float>& values, std::size_t channel,
                                    double clip, const data::Scene& scene) {
  constexpr std::size_t most_sorted = 1'000'000;
  std::vector<float> sorted;
  for (std::size_t at = channel; at < values.size();
       at += 3 * (1 + values.size() / 3 / most_sorted)) {
    if (is_known(values[at], scene)) {
      sorted.push_back(values[at]);
    }
  }
  if (sorted.empty()) {
    return {};
  }
  std::ranges::sort(sorted);
  const auto clipped = static_cast<std::size_t>(static_cast<double>(sorted.size()) * clip);
  return {sorted[clipped], sorted[sorted.size() - 1 - clipped]};
}

}  // namespace

FalseColour::FalseColour(const data::Scene& scene, const trace::Composite& composite,
                         std::size_t step)
    : bands_{bands_for(scene, composite)} {
  const trace::Region all{0, 0, static_cast<std::uint32_t>(scene.rows),
                          static_cast<std::uint32_t>(scene.columns)};
  const std::vector<float> values = data::sample_bands(scene, bands_, step, all);
  for (std::size_t channel = 0; channel < limits_.size(); ++channel) {
    limits_[channel] = limits_of(values, channel, composite.clip, scene);
  }
  whole_ = picture(values, scene, all, step);
}

trace::Image FalseColour::part(const data::Scene& scene, const trace::Region& region,
                               std::size_t step) const {
  return picture(data::sample_bands(scene, bands_, step, region), scene, region, step);
}

trace::Image FalseColour::picture(const std::vector<float>& values, const data::Scene& scene,
                                  const trace::Region& region, std::size_t step) const {
  trace::Image image{.role = trace::Image::Role::scene,
                     .rows = static_cast<std::uint32_t>((region.rows + step - 1) / step),
                     .columns = static_cast<std::uint32_t>((region.columns + step - 1) / step),
                     .pixels = std::vector<std::uint8_t>(values.size())};
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (is_known(values[at], scene)) {
      const auto [low, high] = limits_[at % 3];
      const double level = high > low ? (values[at] - low) / (high - low) : 0.5;
      image.pixels[at] = static_cast<std::uint8_t>(255 * std::clamp(level, 0.0, 1.0));
    }
  }
  for (const std::size_t band : bands_) {
    image.bands.push_back(static_cast<std::uint32_t>(band + 1));
  }
  return image;
}

}  // namespace cagtp
