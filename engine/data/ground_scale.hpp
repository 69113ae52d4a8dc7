#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/data/placement.hpp"

namespace cagtp::data {

/// Where a grid's pixels lie and how large they are. Places are in pixels from its corner.
class GroundScale {
 public:
  explicit GroundScale(Grid grid);

  /// In the grid's own coordinate system. Nothing unless it has a transform.
  [[nodiscard]] std::optional<std::array<double, 2>> map_place(double column, double row) const;
  /// Longitude and latitude in WGS 84. Nothing unless it names its coordinate system.
  [[nodiscard]] std::optional<std::array<double, 2>> globe_place(double column, double row) const;

  /// A pixel's width in metres, and its area in square metres, in the middle of that row; 0 where
  /// they are unknown. They are the grid's stated ones if those are true to 1%, as in UTM, and else
  /// those on the ellipsoid, as for degrees, feet and Web Mercator.
  struct Size {
    double width = 0;
    double area = 0;
    bool stated = false;
  };
  [[nodiscard]] Size pixel_size(std::size_t row) const;

  [[nodiscard]] std::string system_name() const;
  [[nodiscard]] bool in_degrees() const { return projection().starts_with("GEOG"); }

 private:
  [[nodiscard]] const std::string& projection() const;

  Grid grid_;
  std::optional<Placement> globe_;
};

/// "WGS 84 / UTM zone 33N", from WKT; empty if that names none.
std::string name_of_system(const std::string& projection);

}  // namespace cagtp::data
