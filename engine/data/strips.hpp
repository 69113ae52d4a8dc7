#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"
#include "engine/trace/protocol/requests.hpp"

/// Scenes that may be too large for memory. Each function takes one in memory or on disk.
namespace cagtp::data {

inline constexpr std::size_t most_bytes_in_memory = std::size_t{256} << 20;

/// As `read_scene`, but a raster or a .npy file whose floats would take more than `most_bytes`
/// stays on disk, and its `sum` is 0.
Scene open_scene(const std::filesystem::path& path, const std::string& variable = {},
                 std::size_t most_bytes = most_bytes_in_memory, const std::string& axes = {});

/// Gives `visit` all values in order, some rows at a time. Returns what `Scene::sum` describes.
double scan(const Scene& scene, const std::function<void(std::span<const float>)>& visit);

/// Some bands of every nth row and column of a region, as [row][column][chosen band].
std::vector<float> sample_bands(const Scene& scene, std::span<const std::size_t> bands,
                                std::size_t step, const trace::Region& region);

}  // namespace cagtp::data
