#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <vector>

#include "engine/data/scene.hpp"

namespace cagtp::data {

/// The classes that some pixel has, without 0.
std::set<std::uint16_t> ids_in(const GroundTruth& map);

/// With a name and a colour for each class that it shows or names, and for no other.
GroundTruth with_legend(GroundTruth map);

/// Whether the name asks for GeoTIFF (.tif, .tiff), ENVI classification (.hdr, .img, .dat) or PNG.
bool named_as_picture(const std::filesystem::path& path);

/// The files that a map of this name is written to. The one with the pixels comes first.
std::vector<std::filesystem::path> class_map_files(const std::filesystem::path& path);

/// As `write_class_map`, with the place of the scene for the formats that can hold it. A class
/// without a name or a colour gets the window's. An earlier raster's sidecars are removed.
void write_class_map(const std::filesystem::path& path, const GroundTruth& map,
                     const Georeference& georeference);

/// For a paper: the map with coordinates, a scale bar and a legend, as .pdf, .svg or .png.
void write_figure(const std::filesystem::path& path, const GroundTruth& map,
                  const Georeference& georeference);

/// Levels from 0 to 255 as a GeoTIFF of floats from 0 to 1, with NaN where the map has no class.
void write_confidence(const std::filesystem::path& path, const GroundTruth& map,
                      std::span<const std::uint8_t> confidence, const Georeference& georeference);

/// A GeoPackage with the fields `class`, `name` and `use`. `uses` are as in a mask, or empty.
void write_polygons(const std::filesystem::path& path, const GroundTruth& map,
                    std::span<const std::uint8_t> uses, const Georeference& georeference);

/// Throws what `write_class_map` would for this name's format, so that a run can fail early.
void check_class_map_format(const std::filesystem::path& path, const Georeference& georeference);

/// 0 for unused, 1 for training and 2 for test. Throws InputError unless the file holds one of
/// those. It is placed on `scene` as labels are.
std::vector<std::uint8_t> read_split(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data
