#include "engine/data/detail/mat.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat_file.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

/// A numeric variable, seen as rows × columns × bands.
struct Candidate {
  const MatVariable* variable = nullptr;
  StoredArray array;

  [[nodiscard]] std::size_t rows() const { return array.shape[0]; }
  [[nodiscard]] std::size_t columns() const { return array.shape[1]; }
  [[nodiscard]] std::size_t bands() const { return array.shape[2]; }
};

/// The value of a variable that holds one count; otherwise 0.
std::size_t read_count(MatFile& file, std::string_view name) {
  const auto found = std::ranges::find(file.variables(), name, &MatVariable::name);
  if (found == file.variables().end() || found->complex || product(found->shape) != 1) {
    return 0;
  }
  const std::optional<Element> element = found->element;
  if (!element) {
    return 0;
  }
  const double value =
      to_scene({.values = file.read(*found).get(), .element = *element, .shape = {1, 1, 1}}).sum;
  const bool count = value >= 1 && value <= max_values && value == std::floor(value);
  return count ? static_cast<std::size_t>(value) : 0;
}

std::vector<Candidate> find_candidates(MatFile& file) {
  // Unmixing benchmarks store a cube as a matrix, with the pixels in column-major order.
  const std::size_t rows = read_count(file, "nRow");
  const std::size_t columns = read_count(file, "nCol");

  std::vector<Candidate> candidates;
  for (const MatVariable& variable : file.variables()) {
    const std::vector<std::size_t>& shape = variable.shape;
    if (!variable.element || shape.size() < 2 || product(shape) == 0) {
      continue;
    }
    StoredArray array{.element = *variable.element,
                      .shape = {shape[0], shape[1], shape.size() > 2 ? shape[2] : 1},
                      .strides = {1, shape[0], shape[0] * shape[1]}};
    if (shape.size() == 2 && shape[1] == rows * columns) {
      array.shape = {rows, columns, shape[0]};
      array.strides = {shape[0], shape[0] * rows, 1};
    } else if (shape.size() == 2 && shape[0] == rows * columns) {
      array.shape = {rows, columns, shape[1]};
      array.strides = {1, rows, rows * columns};
    }
    candidates.push_back({&variable, array});
  }
  return candidates;
}

std::string list(const std::vector<Candidate>& candidates) {
  constexpr std::size_t most_listed = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(candidates.size(), most_listed); ++i) {
    const MatVariable& variable = *candidates[i].variable;
    text +=
        fmt::format("{}{} ({})", i == 0 ? "" : ", ", variable.name, describe_shape(variable.shape));
  }
  if (candidates.size() > most_listed) {
    text += fmt::format(" and {} more", candidates.size() - most_listed);
  }
  return text;
}

using Preference = std::function<bool(const Candidate&)>;

/// Those that meet the first preference that any meets; with none, all. Never empty.
std::vector<Candidate> shortlist(const fs::path& path, MatFile& file,
                                 std::initializer_list<Preference> preferences) {
  std::vector<Candidate> all = find_candidates(file);
  if (all.empty()) {
    refuse(path,
           "holds no numeric array. Save the scene as a full array, not inside a structure "
           "or a cell.");
  }
  for (const Preference& preference : preferences) {
    std::vector<Candidate> preferred;
    std::ranges::copy_if(all, std::back_inserter(preferred), preference);
    if (!preferred.empty()) {
      return preferred;
    }
  }
  return all;
}

/// From a vector with a number for each band, whose name begins with `wavelength`.
std::vector<double> read_wavelengths(MatFile& file, std::size_t bands) {
  for (const MatVariable& variable : file.variables()) {
    const std::optional<Element> element = variable.element;
    if (element && !variable.complex && product(variable.shape) == bands &&
        lowercase(variable.name).starts_with("wavelength")) {
      return to_doubles({.values = file.read(variable).get(),
                         .element = *element,
                         .shape = {bands, 1, 1},
                         .strides = {1, 0, 0}});
    }
  }
  return {};
}

Scene load(const fs::path& path, MatFile& file, Candidate chosen) {
  if (chosen.variable->complex) {
    refuse(path, fmt::format("holds complex numbers in `{}`. Save their real part or magnitude.",
                             chosen.variable->name));
  }
  check_shape(path, chosen.variable->shape);
  const std::shared_ptr<const void> values = file.read(*chosen.variable);
  chosen.array.values = values.get();
  Scene scene = to_scene(chosen.array);
  scene.wavelengths = read_wavelengths(file, scene.bands);
  return scene;
}

bool is_matrix(const Candidate& each) { return each.rows() > 1 && each.columns() > 1; }

}  // namespace

Scene read_mat_scene(const fs::path& path, const std::string& variable) {
  MatFile file(path);
  if (!variable.empty()) {
    const auto is_named = [&](const Candidate& each) { return each.variable->name == variable; };
    const std::vector<Candidate> named = shortlist(path, file, {is_named});
    if (!is_named(named.front())) {
      refuse(path, fmt::format("has no numeric array named `{}`. Choose among {}.", variable,
                               list(named)));
    }
    return load(path, file, named.front());
  }
  const auto is_cube = [](const Candidate& each) { return each.bands() > 1; };
  const std::vector<Candidate> scenes = shortlist(path, file, {is_cube, is_matrix});
  if (scenes.size() > 1) {
    refuse(path, fmt::format("holds several arrays that could be the scene: {}. Choose one with "
                             "`--set variable=NAME`, or `--variable NAME` for `cagtp inspect`.",
                             list(scenes)));
  }
  return load(path, file, scenes.front());
}

Scene read_mat_labels(const fs::path& path, const Scene& scene) {
  MatFile file(path);
  const auto fits = [&](const Candidate& each) {
    return each.array.shape == std::array<std::size_t, 3>{scene.rows, scene.columns, 1};
  };
  const std::vector<Candidate> maps = shortlist(path, file, {fits, is_matrix});
  if (maps.size() > 1) {
    refuse(path, fmt::format("holds several arrays: {}. Save the ground truth, {} × {}, in a file "
                             "of its own.",
                             list(maps), scene.rows, scene.columns));
  }
  return load(path, file, maps.front());
}

}  // namespace cagtp::data::detail
