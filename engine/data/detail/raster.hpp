#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"

/// What goes through GDAL. In a build without it, each throws an InputError that says so.
namespace cagtp::data::detail {

/// Leaves the values on disk. `variable` chooses among the arrays of an HDF or netCDF file, or the
/// pages of a TIFF. The names and colours of the first band's classes go to `legend`.
Scene open_raster(const std::filesystem::path& path, const std::string& variable,
                  GroundTruth* legend = nullptr, const std::string& axes = {});

/// The bytes of the raster, and of the file that goes beside it. Each of the map's classes must
/// have a name and a colour.
std::vector<std::string> encode_geotiff(const GroundTruth& map, const Georeference& georeference);
std::vector<std::string> encode_envi(const GroundTruth& map, const Georeference& georeference);

/// Loads the library.
void require_gdal();

}  // namespace cagtp::data::detail
