#pragma once

#include <filesystem>

#include "engine/data/scene.hpp"

namespace cagtp::data {

/// As `write_class_map`, with the place of the scene for the formats that can hold it.
void write_class_map(const std::filesystem::path& path, const GroundTruth& map,
                     const Georeference& georeference);

/// Throws InputError if no file can be made under this name. Leaves nothing behind.
void check_writable(const std::filesystem::path& path);

/// 0 for unused, 1 for training and 2 for test. Throws InputError unless the file holds one of
/// those for each pixel of `scene`.
std::vector<std::uint8_t> read_split(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data
