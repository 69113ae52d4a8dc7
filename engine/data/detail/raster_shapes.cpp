#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>
#include <gdal_alg.h>

#include "engine/base/units.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/detail/ground.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster_placement.hpp"
#include "engine/data/detail/raster_shape_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

/// A field of reals gives 2 as "2.000".
std::optional<std::int32_t> whole_number_in(const std::string& label) {
  const double value = parse_real(label).value_or(NAN);
  if (value != std::floor(value) || std::abs(value) > INT32_MAX ||
      label.find_first_of("dDeExX") != std::string::npos) {
    return std::nullopt;
  }
  return static_cast<std::int32_t>(value);
}

/// Labels keep their numbers if all are from 1 to 65,535. Otherwise they are names, and are
/// numbered in their order: numbers by value, and then texts.
std::map<std::string, std::uint16_t> number_labels(const std::filesystem::path& path,
                                                   const std::vector<LabelledShape>& shapes,
                                                   LabelMap& map) {
  std::map<std::pair<std::int64_t, std::string>, std::vector<std::string>> spellings;
  std::map<std::string, std::uint16_t> ids;
  for (const LabelledShape& shape : shapes) {
    if (ids.emplace(shape.label, 0).second) {
      const auto number = whole_number_in(shape.label);
      map.by_name = map.by_name || !number || *number < 1 || *number > UINT16_MAX;
      spellings[{number ? *number : INT64_MAX, number ? std::to_string(*number) : shape.label}]
          .push_back(shape.label);
    }
  }
  if (spellings.size() > UINT16_MAX) {
    refuse(path, fmt::format("has {} different labels, and at most 65,535 are allowed. Choose the "
                             "field of the classes with `--set label-field=NAME`.",
                             units::count(spellings.size())));
  }
  for (std::uint16_t id = 0; const auto& [key, labels] : spellings) {
    id = static_cast<std::uint16_t>(map.by_name ? id + 1 : key.first);
    if (map.by_name) {
      map.truth.names[id] = key.second;
    }
    for (const std::string& label : labels) {
      ids[label] = id;
    }
  }
  return ids;
}

/// A raster's 0 is unlabelled, and so is that of polygons traced from one. But people also number
/// their classes from 0.
void settle_zero(const std::filesystem::path& path, std::vector<LabelledShape>& shapes,
                 std::optional<bool> is_class) {
  const auto is_zero = [](const LabelledShape& shape) { return whole_number_in(shape.label) == 0; };
  if (!is_class && std::ranges::any_of(shapes, is_zero)) {
    refuse(path,
           "has features of the value 0. Say what that means with `--set label-zero=class` or "
           "`--set label-zero=unlabelled`.");
  }
  if (!is_class.value_or(true)) {
    std::erase_if(shapes, is_zero);
  }
}

using Burns = std::vector<std::pair<double, OGRGeometryH>>;

/// Where shapes overlap, the last wins.
std::vector<std::uint16_t> burn(const std::filesystem::path& path, const Burns& burns,
                                const Placement& placement, const Grid& scene) {
  std::vector<std::uint16_t> ids(scene.rows * scene.columns);
  std::vector<double> values;
  std::vector<OGRGeometryH> geometries;
  for (const auto& [value, geometry] : burns) {
    values.push_back(value);
    geometries.push_back(geometry);
  }
  const GdalMessages messages;
  const GdalDataset target = dataset_in_memory(scene.rows, scene.columns, GDT_UInt16, ids.data());
  BoxPlacement whole{placement};
  int band = 1;
  if (GDAL(GDALRasterizeGeometries)(target.get(), 1, &band, static_cast<int>(geometries.size()),
                                    geometries.data(), BoxPlacement::transform, &whole,
                                    values.data(), nullptr, nullptr, nullptr) != CE_None) {
    refuse(path, fmt::format("cannot be drawn on {}: {}.", scene.name, messages.failure()));
  }
  return ids;
}

/// The highest and the lowest class of a pixel differ where it has several.
std::size_t burn_classes(const std::filesystem::path& path, Burns burns, const Placement& placement,
                         const Grid& scene, std::vector<std::uint16_t>& ids) {
  std::ranges::sort(burns, {}, &Burns::value_type::first);
  ids = burn(path, burns, placement, scene);
  std::ranges::reverse(burns);
  const std::vector<std::uint16_t> lowest = burn(path, burns, placement, scene);
  std::size_t disputed = 0;
  for (std::size_t p = 0; p < ids.size(); ++p) {
    if (ids[p] != lowest[p]) {
      ids[p] = 0;
      ++disputed;
    }
  }
  return disputed;
}

/// As in a mask. Empty if all shapes train.
std::vector<std::uint8_t> burn_uses(const std::filesystem::path& path,
                                    const std::vector<LabelledShape>& shapes,
                                    const Placement& placement, const Grid& scene) {
  Burns burns;
  for (const LabelledShape& shape : shapes) {
    if (shape.use == "test" || shape.use == "unused") {
      burns.emplace_back(shape.use == "test" ? 1 : 2, shape.geometry.get());
    }
  }
  std::vector<std::uint8_t> uses;
  if (!burns.empty()) {
    constexpr std::array<std::uint8_t, 3> use_of_burn{1, 2, 0};
    for (const std::uint16_t value : burn(path, burns, placement, scene)) {
      uses.push_back(use_of_burn.at(value));
    }
  }
  return uses;
}

[[noreturn]] void refuse_unplaced(const std::filesystem::path& path, const ShapeFile& file,
                                  Grid extent, const Grid& scene) {
  const auto bounds = file.bounds();
  if (!bounds) {
    refuse(path, "holds no polygons or points. Choose the file that has the labels.");
  }
  // A single point has no extent, and a grid must have one.
  constexpr double least = 1e-6;
  const auto [left, bottom, right, top] = *bounds;
  extent.georeference.transform = {left, right - left + least, 0, top, 0, bottom - top - least};
  refuse_elsewhere(path, extent, scene);
}

}  // namespace

LabelMap rasterize_labels(const std::filesystem::path& path, const Grid& scene,
                          const LabelChoice& choice) {
  ShapeFile file{path, choice};
  if (!scene.on_the_ground()) {
    refuse(path, fmt::format("holds places on the ground, but {} is not georeferenced. Use a "
                             "georeferenced scene, or labels of {} × {} pixels.",
                             scene.name, scene.rows, scene.columns));
  }
  LabelMap map{{.rows = scene.rows, .columns = scene.columns}};
  const Grid coordinates = coordinates_of(path.filename(), file.projection());
  if (coordinates.georeference.projection.empty()) {
    map.notes.emplace_back("It names no coordinate system, and is taken to have the scene's.");
  }
  const Placement placement{coordinates, scene};
  std::vector<LabelledShape> shapes;
  if (const auto bounds =
          bounds_of(placement.to_first(lattice_over({0, 0, scene.rows, scene.columns})))) {
    const auto [left, bottom, right, top] = *bounds;
    const double margin = std::max(right - left, top - bottom) / 1000;  // for curved edges
    shapes = file.shapes_within({left - margin, bottom - margin, right + margin, top + margin});
  }
  if (shapes.empty()) {
    refuse_unplaced(path, file, coordinates, scene);
  }
  if (const auto blank =
          std::erase_if(shapes, [](const LabelledShape& at) { return at.label.empty(); })) {
    map.notes.push_back(
        fmt::format("Features without a label were passed over: {}.", units::count(blank)));
  }
  settle_zero(path, shapes, choice.zero_is_class);
  const auto ids = number_labels(path, shapes, map);
  Burns burns;
  burns.reserve(shapes.size());
  for (const LabelledShape& shape : shapes) {
    burns.emplace_back(ids.at(shape.label), shape.geometry.get());
    if (!shape.name.empty()) {
      map.truth.names.try_emplace(ids.at(shape.label), shape.name);
    }
  }
  map.uses = burn_uses(path, shapes, placement, scene);
  if (const auto disputed =
          burn_classes(path, std::move(burns), placement, scene, map.truth.classes)) {
    map.notes.push_back(fmt::format("Pixels that lie in several classes stay unlabelled: {}.",
                                    units::count(disputed)));
  }
  const auto used = ids_in(map.truth);
  if (used.empty()) {
    refuse(path, fmt::format("labels no pixel of {}. A feature needs a value in its field, and a "
                             "polygon must hold a pixel's centre that no other class holds.",
                             scene.name));
  }
  std::erase_if(map.truth.names, [&](const auto& entry) { return !used.contains(entry.first); });
  return map;
}

}  // namespace cagtp::data::detail
