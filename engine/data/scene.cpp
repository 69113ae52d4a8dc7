#include "engine/data/scene.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include <fmt/core.h>

#include "engine/data/class_map.hpp"
#include "engine/data/detail/array.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/matrix.hpp"

namespace cagtp::data {
namespace {

using detail::refuse;

Scene read_array(const std::filesystem::path& path, const auto& read_mat) {
  if (!is_scene_format(path)) {
    // A path that leads to no file is the likelier mistake, so it is reported first.
    const detail::InputFile readable(path);
    refuse(path,
           fmt::format("is {}. Use a MATLAB (.mat) or NumPy (.npy) file.",
                       named_as_matrix(path) ? "a matrix, not a scene" : "not named as a scene"));
  }
  try {
    return named_as_scene(path) ? read_mat() : detail::read_npy(path);
  } catch (const std::bad_alloc&) {
    refuse(path, "does not fit in memory. Save a part of the scene.");
  }
}

GroundTruth read_map(const std::filesystem::path& path, const Scene& scene, std::string_view what,
                     float highest, std::string_view rule) {
  const Scene labels = read_array(path, [&] { return detail::read_mat_labels(path, scene); });
  if (labels.rows != scene.rows || labels.columns != scene.columns || labels.bands != 1) {
    refuse(path, fmt::format("is {} × {}{}, but the {} of {} must be {} × {}. Choose the "
                             "file that belongs to this scene.",
                             labels.rows, labels.columns,
                             labels.bands == 1 ? "" : fmt::format(" × {}", labels.bands), what,
                             scene.name, scene.rows, scene.columns));
  }
  GroundTruth map{.rows = scene.rows, .columns = scene.columns};
  map.classes.reserve(labels.values.size());
  for (const float label : labels.values) {
    if (label != std::floor(label) || label < 0 || label > highest) {
      const std::size_t pixel = map.classes.size();
      refuse(path, fmt::format("holds {} at row {}, column {} (from 0). {}", label,
                               pixel / scene.columns, pixel % scene.columns, rule));
    }
    map.classes.push_back(static_cast<std::uint16_t>(label));
  }
  return map;
}

}  // namespace

void Scene::read_rows(std::size_t first, std::size_t count, float* out) const {
  if (source) {
    source->read_rows(first, count, out);
  } else {
    std::copy_n(values.data() + first * columns * bands, count * columns * bands, out);
  }
}

Scene read_scene(const std::filesystem::path& path, const std::string& variable) {
  Scene scene = read_array(path, [&] { return detail::read_mat_scene(path, variable); });
  scene.name = path.filename();
  return scene;
}

bool is_scene_format(const std::filesystem::path& path) {
  return named_as_scene(path) || detail::lowercase_extension(path) == ".npy";
}

bool named_as_scene(const std::filesystem::path& path) {
  return detail::lowercase_extension(path) == ".mat";
}

GroundTruth read_ground_truth(const std::filesystem::path& path, const Scene& scene) {
  return read_map(path, scene, "ground truth", UINT16_MAX,
                  "Classes must be whole numbers from 0 to 65535, with 0 for unlabelled pixels.");
}

std::vector<std::uint8_t> read_split(const std::filesystem::path& path, const Scene& scene) {
  const GroundTruth mask =
      read_map(path, scene, "mask", 2, "A mask holds 0 for unused, 1 for training and 2 for test.");
  return {mask.classes.begin(), mask.classes.end()};
}

}  // namespace cagtp::data
