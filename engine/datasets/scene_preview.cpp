#include "engine/datasets/scene_preview.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/strips.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/datasets/spectrum.hpp"
#include "engine/datasets/split.hpp"

namespace cagtp {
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

std::string with_unit(double wavelength, const data::Scene& scene) {
  return fmt::format("{:.4g}{}{}", wavelength, scene.wavelength_unit.empty() ? "" : " ",
                     scene.wavelength_unit);
}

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

/// Stretches every third value, from `channel` on.
void stretch(const std::vector<float>& values, std::size_t channel, double clip,
             std::optional<float> no_data, std::vector<std::uint8_t>& pixels) {
  constexpr std::size_t most_sorted = 1'000'000;
  const auto known = [&](float value) { return std::isfinite(value) && value != no_data; };
  std::vector<float> sorted;
  for (std::size_t at = channel; at < values.size();
       at += 3 * (1 + values.size() / 3 / most_sorted)) {
    if (known(values[at])) {
      sorted.push_back(values[at]);
    }
  }
  std::ranges::sort(sorted);
  const auto clipped = static_cast<std::size_t>(static_cast<double>(sorted.size()) * clip);
  const double low = sorted.empty() ? 0 : sorted[clipped];
  const double high = sorted.empty() ? 0 : sorted[sorted.size() - 1 - clipped];
  for (std::size_t at = channel; at < values.size(); at += 3) {
    const double level = high > low ? (values[at] - low) / (high - low) : 0.5;
    pixels[at] =
        known(values[at]) ? static_cast<std::uint8_t>(255 * std::clamp(level, 0.0, 1.0)) : 0;
  }
}

}  // namespace

trace::Image false_colour(const data::Scene& scene, const trace::Composite& composite) {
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
  const std::vector<float> values = data::sample_bands(scene, bands, step_of(scene));
  trace::Image image = sample(scene, [](std::size_t /*pixel*/) {});
  image.role = trace::Image::Role::scene;
  image.pixels.resize(values.size());
  for (std::size_t channel = 0; channel < bands.size(); ++channel) {
    stretch(values, channel, composite.clip, scene.no_data, image.pixels);
  }
  for (const std::size_t band : bands) {
    image.bands.push_back(static_cast<std::uint32_t>(band + 1));
  }
  image.caption = fmt::format("Bands {}, {} and {}", bands[0] + 1, bands[1] + 1, bands[2] + 1);
  if (const auto& at = scene.wavelengths; !at.empty()) {
    image.caption += fmt::format(" ({:.4g}, {:.4g} and {})", at[bands[0]], at[bands[1]],
                                 with_unit(at[bands[2]], scene));
  }
  return image;
}

std::vector<trace::Fact> file_facts(const data::Scene& scene) {
  std::vector<trace::Fact> facts;
  if (!scene.wavelengths.empty()) {
    const auto [shortest, longest] = std::ranges::minmax(scene.wavelengths);
    facts.push_back(
        {"Wavelengths", fmt::format("{:.4g} to {}", shortest, with_unit(longest, scene))});
  }
  if (!scene.bad_bands.empty()) {
    facts.push_back({"Bad bands", learning::band_list(scene.bad_bands)});
  }
  if (!scene.scale.empty()) {
    const auto span_of = [](const std::vector<double>& numbers) {
      const auto [least, most] = std::ranges::minmax(numbers);
      return least == most ? fmt::format("{:g}", least) : fmt::format("{:g} to {:g}", least, most);
    };
    facts.push_back({"Scale", span_of(scene.scale)});
    if (const std::string offset = span_of(scene.offset); offset != "0") {
      facts.push_back({"Offset", offset});
    }
  }
  if (scene.no_data) {
    facts.push_back({"No data", fmt::to_string(*scene.no_data)});
  }
  if (const data::Georeference& place = scene.georeference;
      !place.transform.empty() || !place.control_points.empty()) {
    const std::string& projection =
        place.transform.empty() ? place.control_projection : place.projection;
    // WKT gives the name of the whole first, in quotes.
    const std::string name =
        projection.substr(std::min(projection.find('"'), projection.size() - 1) + 1);
    facts.push_back(
        {"Georeferenced", name.empty() ? "in unknown units" : name.substr(0, name.find('"'))});
  }
  return facts;
}

void send_scene_preview(const Dataset& dataset, trace::Sink& sink) {
  const data::Scene& scene = dataset.scene;
  trace::Dataset facts{scene.name,
                       scene.credit,
                       {{"Size", fmt::format("{} × {} pixels", units::count(scene.rows),
                                             units::count(scene.columns))},
                        {"Bands", units::count(scene.bands)}},
                       DatasetKind::scene,
                       {scene.rows, scene.columns, scene.bands}};
  if (const auto& truth = dataset.truth) {
    const auto unlabelled = static_cast<std::size_t>(std::ranges::count(truth->classes, 0));
    facts.facts.push_back(
        {"Ground truth", fmt::format("{} classes, {} pixels", ids_in(*truth).size(),
                                     units::count(scene.pixels() - unlabelled))});
  }
  const auto pixels_for = [&](learning::Use use) {
    return units::count(static_cast<std::size_t>(std::ranges::count(dataset.split, use)));
  };
  if (!dataset.split.empty()) {
    facts.facts.push_back(
        {"Mask", fmt::format("{} training and {} test pixels", pixels_for(learning::training),
                             pixels_for(learning::testing))});
  }
  for (const std::string& note : dataset.notes) {
    facts.facts.push_back({"Note", note});
  }
  std::ranges::copy(file_facts(scene), std::back_inserter(facts.facts));
  // A scene on disk may prove to be damaged, and then the earlier dataset should stay on show.
  trace::Image picture = false_colour(scene, {});
  sink.send(std::move(facts));
  sink.send(std::move(picture));
  if (dataset.truth) {
    trace::Image image = picture_of(*dataset.truth, dataset);
    image.role = trace::Image::Role::truth;
    image.caption = "Ground truth";
    sink.send(std::move(image));
  }
  if (!dataset.split.empty()) {
    sink.send(learning::split_image({dataset.split, "the mask"}, scene));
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
    image.classes.try_emplace(value_of[id], learning::name_in(classes.names, id));
    const auto& colors =
        classes.colors.contains(id) || !dataset.truth ? classes.colors : dataset.truth->colors;
    if (colors.contains(id)) {
      image.colors.try_emplace(value_of[id], fmt::format("#{:06x}", colors.at(id)));
    }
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
  return spectrum_of(dataset, {top, left, bottom, right});
}

}  // namespace cagtp
