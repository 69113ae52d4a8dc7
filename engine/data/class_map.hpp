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

/// The files that a map of this name is written to. Some formats have a second.
std::vector<std::filesystem::path> class_map_files(const std::filesystem::path& path);

/// As `write_class_map`, with the place of the scene for the formats that can hold it. A class
/// without a name or a colour gets the window's.
void write_class_map(const std::filesystem::path& path, const GroundTruth& map,
                     const Georeference& georeference);

/// Throws InputError if no file can be made under this name. Leaves nothing behind.
void check_writable(const std::filesystem::path& path);

/// 0 for unused, 1 for training and 2 for test. Throws InputError unless the file holds one of
/// those. It is placed on `scene` as labels are.
std::vector<std::uint8_t> read_split(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data
