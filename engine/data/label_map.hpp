#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"

/// A file of labels, as a class for each pixel of a scene.
namespace cagtp::data {

/// Where a file has its classes. Either may be empty if there is no choice.
struct LabelChoice {
  std::string field = {};  // of polygons and points, or the array of a MATLAB file
  std::string layer = {};
  std::optional<bool> zero_is_class = {};  // in polygons and points
};

struct LabelMap {
  GroundTruth truth;
  bool by_name = false;  // the file has texts or colours, so the ids are ours and only names count
  std::vector<std::string> notes = {};  // what was passed over or assumed
  std::vector<std::uint8_t> uses = {};  // as in a mask, if the file has them
};

/// Whether the name is that of a GeoPackage, a Shapefile or GeoJSON.
bool named_as_shapes(const std::filesystem::path& path);

/// Where both lie on the ground, the labels are placed by that; otherwise they must have the
/// scene's rows and columns. Throws InputError, naming the file and the cause.
LabelMap read_labels(const std::filesystem::path& path, const Scene& scene,
                     const LabelChoice& choice = {});

/// The arrays of a benchmark's two maps.
struct MapPair {
  std::string training;
  std::string test;
};

/// Nothing unless it is a MATLAB file with one map of the scene named for each use.
std::optional<MapPair> map_pair_in(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data
