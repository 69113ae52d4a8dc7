#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"

/// What goes through GDAL. In a build without it, each throws an InputError that says so.
namespace cagtp::data::detail {

/// Leaves the values on disk. `variable` chooses among the arrays of an HDF or netCDF file, or the
/// pages of a TIFF. The names and colours of the first band's classes go to `legend`.
Scene open_raster(const std::filesystem::path& path, const std::string& variable,
                  GroundTruth* legend = nullptr, const std::string& axes = {});

/// The files that GDAL reads for this one, itself included; none if it cannot open it.
std::vector<std::filesystem::path> raster_files(const std::filesystem::path& data);

/// An ENVI header with this description is known as that of one of our maps.
inline constexpr auto map_description = "Class map";

/// The bytes of the files that `class_map_files` names; none for one that is not needed. Each of
/// the map's classes must have a name and a colour. Throws InputError if the format cannot hold
/// the georeference.
std::vector<std::string> encode_geotiff(const GroundTruth& map, const Georeference& georeference);
std::vector<std::string> encode_envi(const GroundTruth& map, const Georeference& georeference);

/// As `encode_geotiff`, with floats from 0 to 1, and NaN where the map has no class.
std::vector<std::string> encode_confidence(const GroundTruth& map,
                                           std::span<const std::uint8_t> confidence,
                                           const Georeference& georeference);

/// A polygon for each patch of one class and use. `uses` may be empty. It needs a transform.
std::string encode_geopackage(const GroundTruth& map, std::span<const std::uint8_t> uses,
                              const Georeference& georeference);

/// Loads the library.
void require_gdal();

}  // namespace cagtp::data::detail
