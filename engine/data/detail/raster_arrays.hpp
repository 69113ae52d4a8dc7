#pragma once

#include <optional>
#include <string>

#include "engine/data/detail/raster_container.hpp"

/// The scene in an HDF or netCDF file. Values stay on disk, and every failure is an InputError.
namespace cagtp::data::detail {

/// Which array is meant, and the order of its sides. Either may be empty.
struct ArrayRequest {
  std::string variable;
  std::string axes;
  bool one_band = false;  // labels or a mask, which may lie beside their cube
};

Scene open_arrays(const Container& file, const ArrayRequest& request);

/// A scene that is not yet open, so that a product's conventions can add to the general ones.
struct ArrayScene {
  std::vector<CubePart> parts;
  ArrayInFile first;             // the array of the first part
  Attributes whole;              // as `describe_bands` takes them
  std::vector<Attributes> each;  // likewise
  Georeference georeference;
  bool bottom_up = false;
  std::optional<PixelLookup> lookup;
  bool blank_is_missing = false;  // a pixel that is 0 in every band
};

/// Sets `georeference` and `bottom_up` by the conventions of CF and of GDAL.
void place_array(const Container& file, ArrayScene& scene);

}  // namespace cagtp::data::detail
