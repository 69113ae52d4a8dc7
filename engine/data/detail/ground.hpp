#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "engine/data/detail/label_raster.hpp"

/// Labels onto a scene's grid, through GDAL. In a build without it, each throws an InputError that
/// says so.
namespace cagtp::data::detail {

/// A pixel takes the label under its centre, or from much finer labels the commonest that it
/// covers. Reads only the part that covers the scene, a few million labels at a time.
std::vector<std::uint16_t> warp_labels(LabelRaster& labels, const Grid& scene);

/// A polygon labels the pixels whose centres it holds, and a point or a line those that it lies in.
LabelMap rasterize_labels(const std::filesystem::path& path, const Grid& scene,
                          const LabelChoice& choice);

/// For a file that marks no pixel of the scene. Gives the distance, if its extent lies elsewhere.
[[noreturn]] void refuse_elsewhere(const std::filesystem::path& path, const Grid& extent,
                                   const Grid& scene);

}  // namespace cagtp::data::detail
