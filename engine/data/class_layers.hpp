#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "engine/data/scene.hpp"

/// The file in which a project keeps labels and maps. docs/projects.md describes it.
namespace cagtp::data {

inline constexpr auto layers_ending = ".cagtp-map";

/// A class per pixel, and what else is known of each.
struct ClassLayers {
  GroundTruth map;
  std::vector<std::uint8_t> uses = {};        // 0 unused, 1 training, 2 test; or empty
  std::vector<std::uint8_t> confidence = {};  // from 0 to 255; or empty
  bool by_name = false;                       // as `LabelMap::by_name`
};

bool named_as_layers(const std::filesystem::path& path);

/// Writes the whole file or nothing.
void write_class_layers(const std::filesystem::path& path, const ClassLayers& layers);

/// Throws InputError, naming the file and the cause, also if it has another size than the scene.
ClassLayers read_class_layers(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data
