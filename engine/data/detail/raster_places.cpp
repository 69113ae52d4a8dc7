#include <cmath>

#include "engine/data/detail/raster_arrays.hpp"

namespace cagtp::data::detail {
namespace {

struct EvenSteps {
  double first = 0;
  double step = 0;

  /// As NumPy's `arange` makes them, where a side has no real coordinates.
  [[nodiscard]] bool count_pixels() const { return step == 1 && first >= 0 && first <= 1; }
};

std::optional<EvenSteps> even_steps(const ArrayInFile& coordinates) {
  const std::vector<double> places =
      coordinates ? coordinates->content().numbers : std::vector<double>{};
  if (places.size() < 2) {
    return std::nullopt;
  }
  const EvenSteps steps{places[0],
                        (places.back() - places[0]) / static_cast<double>(places.size() - 1)};
  const double rounding = coordinates->element == Element::f32 ? 2e-7 * std::abs(places[0]) : 0;
  for (double at = 0; const double place : places) {
    const double error = std::abs(place - steps.first - at++ * steps.step);
    if (steps.step == 0 || std::isnan(error) || error > 0.05 * std::abs(steps.step) + rounding) {
      return std::nullopt;
    }
  }
  return steps;
}

}  // namespace

void place_array(const Container& file, ArrayScene& scene) {
  const ContainedArray& array = *scene.first;
  const CubePart& part = scene.parts[0];
  Attributes said;
  if (const std::string name = array.attributes().text({"grid_mapping"}); !name.empty()) {
    if (const ArrayInFile mapping = file.named_near(array, {name})) {
      said = mapping->attributes();
    }
  }
  const Attributes around = file.attributes(array.group());
  said.add(array.attributes());
  Georeference& place = scene.georeference;
  place.projection = array.projection();
  if (place.projection.empty()) {
    place.projection = checked_wkt(said.text({"crs_wkt", "spatial_ref"}));
  }

  const ArrayInFile across = array.coordinates(part.axes.columns);
  const auto x = even_steps(across);
  const auto y = even_steps(array.coordinates(part.axes.rows));
  const bool counted = x && y && place.projection.empty() && x->count_pixels() && y->count_pixels();
  if (auto matrix = around.numbers({"TransformationMatrix"});
      matrix.size() == 6 && matrix != std::vector<double>{0, 1, 0, 0, 0, 1}) {
    place.transform = std::move(matrix);
  } else if (x && y && !counted) {
    // Coordinates are those of centres. A map has north at the top.
    scene.bottom_up = y->step > 0;
    const double last = static_cast<double>(part.rows() - 1) * y->step + y->first;
    const double height = std::abs(y->step);
    place.transform = {
        x->first - x->step / 2, x->step, 0, std::max(y->first, last) + height / 2, 0, -height};
    if (place.projection.empty() &&
        key_of(across->attributes().text({"units"})).starts_with("degree")) {
      place.projection = wkt_of_epsg(4326);
    }
  } else {
    // GDAL's own netCDF files begin with the last row, whether or not they say so.
    const Attribute* writer = around.find({"GDAL"});
    scene.bottom_up = y && !y->count_pixels()
                          ? y->step > 0
                          : !y && writer != nullptr && key_of(array.leaf()).starts_with("band");
    if (auto stated = said.numbers({"GeoTransform"}); stated.size() == 6) {
      place.transform = std::move(stated);
    }
  }
}

}  // namespace cagtp::data::detail
