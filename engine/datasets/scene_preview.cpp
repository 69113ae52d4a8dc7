#include "engine/datasets/scene_preview.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/ground_scale.hpp"
#include "engine/datasets/false_colour.hpp"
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

}  // namespace

trace::Image false_colour(const data::Scene& scene, const trace::Composite& composite) {
  trace::Image image = FalseColour{scene, composite, step_of(scene)}.whole();
  const std::array bands{image.bands[0] - 1, image.bands[1] - 1, image.bands[2] - 1};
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
    const std::string name = data::name_of_system(projection);
    facts.push_back({"Georeferenced", name.empty() ? "in unknown units" : name});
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
