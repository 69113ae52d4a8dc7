#include "engine/data/scene.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include <fmt/core.h>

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
  const Scene labels = read_array(path, [&] { return detail::read_mat_labels(path, scene); });
  if (labels.rows != scene.rows || labels.columns != scene.columns || labels.bands != 1) {
    refuse(path, fmt::format("is {} × {}{}, but the ground truth of {} must be {} × {}. Choose the "
                             "file that belongs to this scene.",
                             labels.rows, labels.columns,
                             labels.bands == 1 ? "" : fmt::format(" × {}", labels.bands),
                             scene.name, scene.rows, scene.columns));
  }
  constexpr auto highest = std::numeric_limits<std::uint16_t>::max();
  GroundTruth truth{.rows = scene.rows, .columns = scene.columns};
  truth.classes.reserve(labels.values.size());
  for (const float label : labels.values) {
    if (label != std::floor(label) || label < 0 || label > highest) {
      const std::size_t pixel = truth.classes.size();
      refuse(path, fmt::format("holds {} at row {}, column {} (from 0). Classes must be whole "
                               "numbers from 0 to {}, with 0 for unlabelled pixels.",
                               label, pixel / scene.columns, pixel % scene.columns, highest));
    }
    truth.classes.push_back(static_cast<std::uint16_t>(label));
  }
  return truth;
}

}  // namespace cagtp::data
