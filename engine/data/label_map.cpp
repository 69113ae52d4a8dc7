#include "engine/data/label_map.hpp"

#include <algorithm>
#include <new>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/class_layers.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/detail/ground.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/label_raster.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/mat_file.hpp"

namespace cagtp::data {
namespace {

using detail::LabelRaster;

bool same_grid(const Grid& one, const Grid& other) {
  const Georeference& a = one.georeference;
  const Georeference& b = other.georeference;
  return one.rows == other.rows && one.columns == other.columns && a.transform == b.transform &&
         a.projection == b.projection && a.control_points == b.control_points;
}

LabelMap place_raster(const std::filesystem::path& path, const Scene& scene,
                      LabelRaster::Content content, const std::string& array) {
  LabelRaster raster{path, scene, content, array};
  const Grid own = raster.grid();
  const Grid wanted = Grid::of(scene);
  if (own.on_the_ground() && wanted.on_the_ground() && !same_grid(own, wanted)) {
    LabelMap map = raster.finish(detail::warp_labels(raster, wanted));
    const auto unlabelled = static_cast<std::size_t>(std::ranges::count(map.truth.classes, 0));
    if (unlabelled == scene.pixels()) {
      detail::refuse_elsewhere(path, own, wanted);
    }
    map.notes.push_back(fmt::format("It has another grid than {}, and marks {} of its pixels.",
                                    scene.name, units::count(scene.pixels() - unlabelled)));
    return map;
  }
  if (own.rows != scene.rows || own.columns != scene.columns) {
    detail::refuse(
        path, fmt::format("is {} × {}, but {} is {} × {}, and {} is not georeferenced. Choose the "
                          "file that belongs to this scene, or georeference both.",
                          own.rows, own.columns, scene.name, scene.rows, scene.columns,
                          wanted.on_the_ground() ? own.name : scene.name));
  }
  return raster.finish(raster.read({0, 0, own.rows, own.columns}));
}

LabelMap labels_within_memory(const std::filesystem::path& path, const auto& read) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    detail::refuse(path, "does not fit in memory. Save the part that covers the scene.");
  }
}

}  // namespace

bool named_as_shapes(const std::filesystem::path& path) {
  const std::string ending = detail::lowercase_extension(path);
  return ending == ".gpkg" || ending == ".shp" || ending == ".geojson" || ending == ".json";
}

LabelMap read_labels(const std::filesystem::path& path, const Scene& scene,
                     const LabelChoice& choice) {
  return labels_within_memory(path, [&] {
    if (named_as_layers(path)) {
      ClassLayers layers = read_class_layers(path, scene);
      return LabelMap{std::move(layers.map), layers.by_name, {}, std::move(layers.uses)};
    }
    return named_as_shapes(path)
               ? detail::rasterize_labels(path, Grid::of(scene), choice)
               : place_raster(path, scene, LabelRaster::Content::classes, choice.field);
  });
}

GroundTruth read_ground_truth(const std::filesystem::path& path, const Scene& scene) {
  return read_labels(path, scene).truth;
}

std::vector<std::uint8_t> read_split(const std::filesystem::path& path, const Scene& scene) {
  const LabelMap mask = labels_within_memory(
      path, [&] { return place_raster(path, scene, LabelRaster::Content::uses, {}); });
  return {mask.truth.classes.begin(), mask.truth.classes.end()};
}

std::optional<MapPair> map_pair_in(const std::filesystem::path& path, const Scene& scene) {
  if (!detail::is_matlab(path)) {
    return std::nullopt;
  }
  std::vector<std::string> training;
  std::vector<std::string> test;
  const detail::MatFile file{path};
  for (const detail::MatVariable& variable : file.variables()) {
    if (variable.shape != std::vector{scene.rows, scene.columns}) {
      continue;
    }
    // Houston's maps go by TR and TE, or by TRLabel and TSLabel.
    const std::string name = lowercase(variable.name);
    if (name.find("train") != std::string::npos || name == "tr" || name == "trlabel") {
      training.push_back(variable.name);
    } else if (name.find("test") != std::string::npos || name == "te" || name == "tslabel") {
      test.push_back(variable.name);
    }
  }
  if (training.size() != 1 || test.size() != 1) {
    return std::nullopt;
  }
  return MapPair{training.front(), test.front()};
}

}  // namespace cagtp::data
