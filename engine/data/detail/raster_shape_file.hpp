#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ogr_api.h>

#include "engine/data/detail/gdal.hpp"
#include "engine/data/label_map.hpp"

namespace cagtp::data::detail {

struct LabelledShape {
  std::shared_ptr<void> geometry;  // without curves
  std::string label;               // empty if the feature has none
  std::string name = {};           // these two only in a file that `write_polygons` made
  std::string use = {};
};

/// One field of one layer of a GeoPackage, a Shapefile or GeoJSON. Every failure is an InputError.
class ShapeFile {
 public:
  ShapeFile(std::filesystem::path path, const LabelChoice& choice);

  /// As WKT; empty if the file names none.
  [[nodiscard]] std::string projection() const;

  /// Bounds are the least x and y, and the greatest. Nothing if the layer has no geometry.
  [[nodiscard]] std::optional<std::array<double, 4>> bounds() const;
  std::vector<LabelledShape> shapes_within(const std::array<double, 4>& bounds);

 private:
  void choose_layer(const LabelChoice& choice);
  void choose_field(const std::string& name);

  std::filesystem::path path_;
  GdalDataset dataset_;
  OGRLayerH layer_ = nullptr;
  int field_ = 0;
  bool own_ = false;  // it has the fields of `write_polygons`, and `class` is chosen
};

}  // namespace cagtp::data::detail
