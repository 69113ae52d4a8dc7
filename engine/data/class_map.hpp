#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "engine/data/scene.hpp"

namespace cagtp::data {

/// The classes that some pixel has, without 0.
std::set<std::uint16_t> ids_in(const GroundTruth& map);

/// Whether the name asks for GeoTIFF (.tif, .tiff), ENVI classification (.hdr, .img, .dat) or PNG.
bool named_as_picture(const std::filesystem::path& path);

/// The files that a map of this name is written to. The one with the pixels comes first.
std::vector<std::filesystem::path> class_map_files(const std::filesystem::path& path);

/// As `write_class_map`, with the place of the scene for the formats that can hold it. A class
/// without a name or a colour gets the window's. An earlier raster's sidecars are removed.
void write_class_map(const std::filesystem::path& path, const GroundTruth& map,
                     const Georeference& georeference);

/// Throws what `write_class_map` would for this name's format, so that a run can fail early.
void check_class_map_format(const std::filesystem::path& path, const Georeference& georeference);

/// 0 for unused, 1 for training and 2 for test. Throws InputError unless the file holds one of
/// those. It is placed on `scene` as labels are.
std::vector<std::uint8_t> read_split(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data
