#include "engine/data/scene.hpp"

#include <algorithm>
#include <new>

#include <fmt/format.h>

#include "engine/data/detail/array.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/detail/source.hpp"
#include "engine/data/file_kind.hpp"
#include "engine/data/label_map.hpp"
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

Scene detail::open_on_disk(const fs::path& path, const std::string& variable, GroundTruth* legend,
                           const std::string& axes) {
  const DatasetKind kind = kind_of(path);
  if (named_as_shapes(path)) {
    refuse(path,
           "holds polygons or points, not a scene. Give it as `--labels`, beside the scene that it "
           "labels.");
  }
  if (kind != DatasetKind::scene) {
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
    Scene scene = detail::is_matlab(path) ? detail::read_mat_scene(path, variable, axes)
                                          : detail::open_on_disk(path, variable, nullptr, axes);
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

}  // namespace cagtp::data
