#pragma once

#include <array>
#include <optional>

#include "engine/data/detail/gdal.hpp"
#include "engine/data/detail/label_raster.hpp"
#include "engine/data/placement.hpp"

/// What warping and rasterising share.
namespace cagtp::data::detail {

/// A dataset whose one band is these values, which must outlive it. Without any, it has no band.
GdalDataset dataset_in_memory(std::size_t rows, std::size_t columns,
                              GDALDataType type = GDT_Unknown, void* values = nullptr);

/// A grid whose pixels are the coordinates of this system.
Grid coordinates_of(std::string name, std::string projection);

/// A placement between a box of each grid, as the argument of GDAL's transformer function.
struct BoxPlacement {
  const Placement& placement;
  PixelBox first = {};
  PixelBox second = {};

  static int transform(void* self, int backwards, int count, double* x, double* y, double* z,
                       int* placed);
};

/// Points all over a box, with its edges.
Points lattice_over(const PixelBox& box);

/// The least x and y, and the greatest. Nothing if no point has a place.
std::optional<std::array<double, 4>> bounds_of(const Points& points);

}  // namespace cagtp::data::detail
