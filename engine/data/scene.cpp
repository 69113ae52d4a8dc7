#include "engine/data/scene.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include <fmt/format.h>

#include "engine/data/class_map.hpp"
#include "engine/data/detail/array.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/detail/source.hpp"
#include "engine/data/file_kind.hpp"
#include "engine/data/strips.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;
using detail::refuse;

auto within_memory(const fs::path& path, const auto& read) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    refuse(path, "does not fit in memory. Save a part of the scene.");
  }
}

bool is_matlab(const fs::path& path) { return detail::lowercase_extension(path) == ".mat"; }

/// Any file but MATLAB's.
Scene open_on_disk(const fs::path& path, const std::string& variable, GroundTruth* legend,
                   const std::string& axes = {}) {
  if (const DatasetKind kind = kind_of(path); kind != DatasetKind::scene) {
    refuse(path, fmt::format("is {}, not a scene. Use ENVI, GeoTIFF, a MATLAB (.mat) or a NumPy "
                             "(.npy) file.",
                             kind == DatasetKind::matrix ? "a matrix" : "text"));
  }
  if (detail::lowercase_extension(path) != ".npy") {
    return detail::open_raster(path, variable, legend, axes);
  }
  detail::refuse_choice(path, variable, {});
  return detail::open_npy(path, axes);
}

void load(const fs::path& path, Scene& scene) {
  detail::check_shape(path, std::array{scene.rows, scene.columns, scene.bands});
  // Memory is touched only as rows arrive, so a file that ends early costs little.
  std::vector<float> values;
  values.reserve(scene.pixels() * scene.bands);
  scene.sum = scan(scene, [&](std::span<const float> rows) {
    values.insert(values.end(), rows.begin(), rows.end());
  });
  scene.values = std::move(values);
  scene.source = nullptr;
}

/// Pixels without data get 0.
GroundTruth read_map(const fs::path& path, const Scene& scene, std::string_view what, float highest,
                     std::string_view rule) {
  GroundTruth map{.rows = scene.rows, .columns = scene.columns};
  const Scene labels =
      is_matlab(path) ? detail::read_mat_labels(path, scene) : open_on_disk(path, {}, &map);
  if (labels.rows != scene.rows || labels.columns != scene.columns || labels.bands != 1) {
    refuse(path, fmt::format("is {} × {}{}, but the {} of {} must be {} × {}. Choose the "
                             "file that belongs to this scene.",
                             labels.rows, labels.columns,
                             labels.bands == 1 ? "" : fmt::format(" × {}", labels.bands), what,
                             scene.name, scene.rows, scene.columns));
  }
  map.classes.reserve(scene.pixels());
  const float none = labels.no_data.value_or(0);
  scan(labels, [&](std::span<const float> rows) {
    for (float label : rows) {
      label = label == none || (std::isnan(label) && std::isnan(none)) ? 0 : label;
      if (label != std::floor(label) || label < 0 || label > highest) {
        const std::size_t pixel = map.classes.size();
        refuse(path, fmt::format("holds {} at row {}, column {} (from 0). {}", label,
                                 pixel / scene.columns, pixel % scene.columns, rule));
      }
      map.classes.push_back(static_cast<std::uint16_t>(label));
    }
  });
  // A palette has an entry for every value that a pixel could have.
  const auto unused = [ids = ids_in(map)](const auto& entry) { return !ids.contains(entry.first); };
  std::erase_if(map.names, unused);
  std::erase_if(map.colors, unused);
  return map;
}

}  // namespace

void detail::refuse_choice(const fs::path& path, const std::string& variable,
                           const std::string& axes) {
  if (!variable.empty()) {
    refuse(path, fmt::format("holds one array, so it has none named {:?}. Leave `variable` empty.",
                             variable));
  }
  if (!axes.empty()) {
    refuse(path, "states its own rows, columns and bands. Leave `axes` empty.");
  }
}

void Scene::read_rows(std::size_t first, std::size_t count, float* out) const {
  if (source) {
    source->read_rows(first, count, out);
  } else {
    std::copy_n(values.data() + first * columns * bands, count * columns * bands, out);
  }
}

Scene open_scene(const fs::path& path, const std::string& variable, std::size_t most_bytes,
                 const std::string& axes) {
  return within_memory(path, [&] {
    Scene scene = is_matlab(path) ? detail::read_mat_scene(path, variable, axes)
                                  : open_on_disk(path, variable, nullptr, axes);
    if (scene.source && scene.pixels() * scene.bands <= most_bytes / sizeof(float)) {
      load(path, scene);
    }
    scene.name = path.filename();
    return scene;
  });
}

Scene read_scene(const fs::path& path, const std::string& variable, const std::string& axes) {
  return open_scene(path, variable, SIZE_MAX, axes);
}

GroundTruth read_ground_truth(const fs::path& path, const Scene& scene) {
  return within_memory(path, [&] {
    return read_map(path, scene, "ground truth", UINT16_MAX,
                    "Classes must be whole numbers from 0 to 65535, with 0 for unlabelled pixels.");
  });
}

std::vector<std::uint8_t> read_split(const fs::path& path, const Scene& scene) {
  const GroundTruth mask = within_memory(path, [&] {
    return read_map(path, scene, "mask", 2,
                    "A mask holds 0 for unused, 1 for training and 2 for test.");
  });
  return {mask.classes.begin(), mask.classes.end()};
}

}  // namespace cagtp::data
