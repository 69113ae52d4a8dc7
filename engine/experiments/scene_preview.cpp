#include "engine/experiments/scene_preview.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "engine/trace/errors.hpp"
#include "engine/trace/units.hpp"

namespace cagtp::experiments {
namespace {

/// A picture shows every nth pixel, so that neither side is longer than this.
constexpr std::size_t longest_side = 4096;

std::size_t step_of(const data::Scene& scene) {
  return (std::max(scene.rows, scene.columns) + longest_side - 1) / longest_side;
}

/// Calls visit(pixel) for the pixels that a picture shows, and returns a picture of that shape.
template <class Visit>
trace::Image sample(const data::Scene& scene, Visit visit) {
  const std::size_t step = step_of(scene);
  for (std::size_t row = 0; row < scene.rows; row += step) {
    for (std::size_t column = 0; column < scene.columns; column += step) {
      visit(row * scene.columns + column);
    }
  }
  return {.rows = static_cast<std::uint32_t>((scene.rows + step - 1) / step),
          .columns = static_cast<std::uint32_t>((scene.columns + step - 1) / step)};
}

/// Each band is stretched between its 2nd and 98th percentile.
trace::Image false_colour(const data::Scene& scene) {
  // In a sensor that spans 400 to 2500 nm these lie near infrared, red and green.
  const std::size_t n = scene.bands;
  const std::array<std::size_t, 3> bands = n >= 16
                                               ? std::array{n / 4, n * 27 / 200, n * 17 / 200}
                                               : std::array<std::size_t, 3>{0, (n - 1) / 2, n - 1};
  trace::Image image;
  std::vector<std::uint8_t> pixels;
  for (std::size_t channel = 0; channel < bands.size(); ++channel) {
    std::vector<float> values;
    image = sample(scene,
                   [&](std::size_t p) { values.push_back(scene.values[p * n + bands[channel]]); });
    std::vector<float> sorted;
    std::ranges::copy_if(values, std::back_inserter(sorted),
                         [](float v) { return std::isfinite(v); });
    std::ranges::sort(sorted);
    const double low = sorted.empty() ? 0 : sorted[sorted.size() / 50];
    const double high = sorted.empty() ? 0 : sorted[sorted.size() - 1 - sorted.size() / 50];
    pixels.resize(values.size() * 3);
    for (std::size_t p = 0; p < values.size(); ++p) {
      const double level = high > low ? (values[p] - low) / (high - low) : 0.5;
      pixels[p * 3 + channel] = std::isfinite(values[p])
                                    ? static_cast<std::uint8_t>(255 * std::clamp(level, 0.0, 1.0))
                                    : 0;
    }
  }
  image.role = trace::Image::Role::scene;
  image.caption = fmt::format("Bands {}, {} and {}", bands[0] + 1, bands[1] + 1, bands[2] + 1);
  image.pixels = std::move(pixels);
  return image;
}

std::set<std::uint16_t> ids_in(const data::GroundTruth& map) {
  std::vector<bool> seen(UINT16_MAX + 1);
  std::set<std::uint16_t> ids;
  for (const std::uint16_t id : map.classes) {
    if (id != 0 && !seen[id]) {
      seen[id] = true;
      ids.insert(id);
    }
  }
  return ids;
}

}  // namespace

void send_scene_preview(const Dataset& dataset, trace::Sink& sink) {
  const data::Scene& scene = dataset.scene;
  trace::Dataset facts{scene.name,
                       scene.credit,
                       {{"Size", fmt::format("{} × {} pixels", units::count(scene.rows),
                                             units::count(scene.columns))},
                        {"Bands", units::count(scene.bands)}}};
  if (const auto& truth = dataset.truth) {
    const auto unlabelled = static_cast<std::size_t>(std::ranges::count(truth->classes, 0));
    facts.facts.push_back(
        {"Ground truth", fmt::format("{} classes, {} pixels", ids_in(*truth).size(),
                                     units::count(scene.pixels() - unlabelled))});
  }
  sink.send(std::move(facts));
  sink.send(false_colour(scene));
  if (dataset.truth) {
    trace::Image image = picture_of(*dataset.truth, dataset);
    image.role = trace::Image::Role::truth;
    image.caption = "Ground truth";
    sink.send(std::move(image));
  }
}

std::vector<std::uint8_t> picture_values(const std::set<std::uint16_t>& shown,
                                         const Dataset& dataset) {
  std::vector<std::uint8_t> value_of(UINT16_MAX + 1);
  std::array<bool, 256> taken{true};
  const auto assign = [&](const std::set<std::uint16_t>& ids) {
    for (const std::uint16_t id : ids) {
      if (value_of[id] == 0) {
        const auto free =
            id < taken.size() && !taken[id] ? id : std::ranges::find(taken, false) - taken.begin();
        // With more classes than values, the rest share the last.
        value_of[id] = static_cast<std::uint8_t>(std::min<std::ptrdiff_t>(free, 255));
        taken[value_of[id]] = true;
      }
    }
  };
  if (dataset.truth) {
    assign(ids_in(*dataset.truth));
  }
  assign(shown);
  return value_of;
}

trace::Image picture_of(const std::vector<std::uint8_t>& values, const data::Scene& scene) {
  std::vector<std::uint8_t> pixels;
  trace::Image image = sample(scene, [&](std::size_t p) { pixels.push_back(values[p]); });
  image.pixels = std::move(pixels);
  return image;
}

trace::Image picture_of(const data::GroundTruth& classes, const Dataset& dataset) {
  const auto ids = ids_in(classes);
  const auto value_of = picture_values(ids, dataset);
  std::vector<std::uint8_t> pixels;
  trace::Image image =
      sample(dataset.scene, [&](std::size_t p) { pixels.push_back(value_of[classes.classes[p]]); });
  image.pixels = std::move(pixels);
  for (const std::uint16_t id : ids) {
    const auto name = classes.names.find(id);
    image.classes.try_emplace(
        value_of[id], name != classes.names.end() ? name->second : fmt::format("Class {}", id));
  }
  return image;
}

trace::Plot mean_spectrum(const Dataset& dataset, const trace::Region& region) {
  const data::Scene& scene = dataset.scene;
  const std::size_t step = step_of(scene);
  const std::size_t top = region.row * step;
  const std::size_t left = region.column * step;
  const std::size_t bottom = std::min(scene.rows, top + region.rows * step);
  const std::size_t right = std::min(scene.columns, left + region.columns * step);
  if (top >= bottom || left >= right) {
    throw InputError{fmt::format("That region holds no pixel of the scene, which is {} × {}.",
                                 scene.rows, scene.columns)};
  }
  std::vector<double> sums(scene.bands);
  std::vector<std::size_t> counts(scene.bands);
  for (std::size_t row = top; row < bottom; ++row) {
    for (std::size_t at = left * scene.bands; at < right * scene.bands; ++at) {
      if (const float value = scene.values[row * scene.columns * scene.bands + at];
          std::isfinite(value)) {
        sums[at % scene.bands] += value;
        ++counts[at % scene.bands];
      }
    }
  }
  trace::Series series{.name = "mean"};
  for (std::size_t band = 0; band < scene.bands; ++band) {
    if (counts[band] > 0) {
      series.x.push_back(static_cast<double>(band + 1));
      series.y.push_back(sums[band] / static_cast<double>(counts[band]));
    }
  }
  return {.title = "Spectrum",
          .x_label = "Band",
          .y_label = "Value, as stored",
          .series = {series},
          .note = fmt::format("The mean of rows {} to {} and columns {} to {}, counted from 0.",
                              top, bottom - 1, left, right - 1)};
}

}  // namespace cagtp::experiments
