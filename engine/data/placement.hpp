#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"

/// Where the pixels of one raster lie among those of another.
namespace cagtp::data {

struct Grid {
  std::string name;  // for messages
  std::size_t rows = 0;
  std::size_t columns = 0;
  Georeference georeference = {};

  static Grid of(const Scene& scene) {
    return {scene.name, scene.rows, scene.columns, scene.georeference};
  }

  /// Some programs write the unit transform for a picture that has no place.
  [[nodiscard]] bool on_the_ground() const {
    const std::vector<double>& t = georeference.transform;
    const bool unit =
        t == std::vector<double>{0, 1, 0, 0, 0, 1} || t == std::vector<double>{0, 1, 0, 0, 0, -1};
    return t.empty() ? !georeference.control_points.empty() : !unit;
  }
};

/// In pixels from a grid's upper left corner, so the first pixel's centre is at 0.5, 0.5.
struct Points {
  std::vector<double> x;
  std::vector<double> y;

  void add(double column, double row) {
    x.push_back(column);
    y.push_back(row);
  }
};

/// Between two grids on the ground. One that names no coordinate system is in the other's.
class Placement {
 public:
  /// Throws InputError if their coordinate systems cannot be related.
  Placement(const Grid& first, const Grid& second);

  /// A point that has no place in the other grid's coordinate system becomes NaN.
  [[nodiscard]] Points to_second(Points points) const { return moved(std::move(points), false); }
  [[nodiscard]] Points to_first(Points points) const { return moved(std::move(points), true); }

 private:
  [[nodiscard]] Points moved(Points points, bool backwards) const;

  std::shared_ptr<void> transformer_;
};

}  // namespace cagtp::data
