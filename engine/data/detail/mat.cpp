#include "engine/data/detail/mat.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>
#include <map>

#include <fmt/core.h>

#include "engine/base/first_few.hpp"
#include "engine/data/detail/axes.hpp"
#include "engine/data/detail/bands.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat_file.hpp"
#include "engine/data/detail/table_builder.hpp"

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

/// "hsi." of "hsi.Data".
std::string_view structure_of(const MatVariable& variable) {
  return std::string_view{variable.name}.substr(0, variable.name.rfind('.') + 1);
}

/// The value of a variable that holds one count; otherwise 0.
std::size_t read_count(MatFile& file, const std::string& name) {
  const auto found = std::ranges::find(file.variables(), name, &MatVariable::name);
  if (found == file.variables().end() || found->complex || product(found->shape) != 1) {
    return 0;
  }
  const double value =
      to_scene({.values = file.read(*found).get(), .element = found->element, .shape = {1, 1, 1}})
          .sum;
  const bool count = value >= 1 && value <= max_values && value == std::floor(value);
  return count ? static_cast<std::size_t>(value) : 0;
}

std::vector<Candidate> find_candidates(MatFile& file) {
  // Unmixing benchmarks store a cube as a matrix, with the pixels in column-major order.
  std::map<std::string, std::array<std::size_t, 2>, std::less<>> folds;
  for (const MatVariable& variable : file.variables()) {
    if (const std::string beside{structure_of(variable)}; variable.name == beside + "nRow") {
      folds[beside] = {read_count(file, variable.name), read_count(file, beside + "nCol")};
    }
  }

  std::vector<Candidate> candidates;
  for (const MatVariable& variable : file.variables()) {
    const std::vector<std::size_t>& shape = variable.shape;
    if (shape.size() < 2 || product(shape) == 0) {
      continue;
    }
    const auto fold = folds.find(structure_of(variable));
    const auto [rows, columns] = fold != folds.end() ? fold->second : std::array<std::size_t, 2>{};
    StoredArray array{.element = variable.element,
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
  return first_few(candidates, [](const Candidate& each) {
    return fmt::format("{} ({})", each.variable->name, describe_shape(each.variable->shape));
  });
}

using Preference = std::function<bool(const Candidate&)>;

/// Those that meet the first preference that any meets; with none, all. Never empty.
std::vector<Candidate> shortlist(const fs::path& path, MatFile& file,
                                 std::initializer_list<Preference> preferences) {
  std::vector<Candidate> all = find_candidates(file);
  if (all.empty()) {
    refuse(path, "holds no numeric array. Save the scene as a full array, not a sparse one.");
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

/// The vectors with such a name, those in the cube's own structure first.
std::vector<const MatVariable*> wavelength_vectors(const MatFile& file, const MatVariable& cube) {
  std::vector<const MatVariable*> found;
  for (const MatVariable& variable : file.variables()) {
    if (!variable.complex && !variable.shape.empty() &&
        product(variable.shape) == std::ranges::max(variable.shape) &&
        names_wavelengths(variable.name.substr(structure_of(variable).size()))) {
      found.push_back(&variable);
    }
  }
  std::ranges::stable_partition(
      found, [&](const MatVariable* each) { return each->name.starts_with(structure_of(cube)); });
  return found;
}

/// A cube is rows × columns × bands, unless the user or the length of its wavelengths says
/// otherwise.
void order_sides(const fs::path& path, const std::vector<const MatVariable*>& wavelengths,
                 const std::string& given, Candidate& chosen) {
  std::vector<std::size_t> counts;
  counts.reserve(wavelengths.size());
  for (const MatVariable* each : wavelengths) {
    counts.push_back(product(each->shape));
  }
  StoredArray& array = chosen.array;
  Axes axes;
  if (!given.empty()) {
    axes = parse_axes(path, given, chosen.bands() > 1 ? 3 : chosen.variable->shape.size());
  } else if (chosen.variable->shape.size() == 3 &&
             std::ranges::count(counts, chosen.bands()) == 0) {
    axes = declared_axes(array.shape, {}, counts).value_or(axes);
  }
  for (auto* sides : {&array.shape, &array.strides}) {
    *sides = {sides->at(axes.rows), sides->at(axes.columns), sides->at(axes.bands)};
  }
}

void check_real(const fs::path& path, const MatVariable& variable) {
  if (variable.complex) {
    refuse(path, fmt::format("holds complex numbers in `{}`. Save their real part or magnitude.",
                             variable.name));
  }
  check_shape(path, variable.shape);
}

Scene load(const fs::path& path, MatFile& file, Candidate chosen, const std::string& axes = {}) {
  check_real(path, *chosen.variable);
  const auto wavelengths = wavelength_vectors(file, *chosen.variable);
  order_sides(path, wavelengths, axes, chosen);
  const std::shared_ptr<const void> values = file.read(*chosen.variable);
  chosen.array.values = values.get();
  Scene scene = to_scene(chosen.array);
  for (const MatVariable* each : wavelengths) {
    if (product(each->shape) == scene.bands) {
      scene.wavelengths = to_doubles({.values = file.read(*each).get(),
                                      .element = each->element,
                                      .shape = {scene.bands, 1, 1},
                                      .strides = {1, 0, 0}});
      break;
    }
  }
  return scene;
}

bool is_matrix(const Candidate& each) { return each.rows() > 1 && each.columns() > 1; }

Preference is_vector_of(std::size_t length) {
  return [length](const Candidate& each) {
    return product(each.array.shape) == length && std::ranges::max(each.array.shape) == length;
  };
}

MatTable load_table(const fs::path& path, MatFile& file, Candidate chosen) {
  check_real(path, *chosen.variable);
  if (chosen.bands() > 1) {
    refuse(path, fmt::format("holds {}. Save the table as samples × features.", list({chosen})));
  }
  check_table_size(path, chosen.rows(), chosen.columns());
  const std::shared_ptr<const void> values = file.read(*chosen.variable);
  chosen.array.values = values.get();
  // MATLAB has no arrays of one side, and a vector lies either way.
  return {to_doubles(chosen.array), chosen.rows() == 1 ? 1 : chosen.columns()};
}

/// The named array; without a name, the one cube, or failing that the one matrix.
Candidate choose_variable(const fs::path& path, MatFile& file, const std::string& variable) {
  if (!variable.empty()) {
    const auto is_named = [&](const Candidate& each) { return each.variable->name == variable; };
    const auto is_inside = [&](const Candidate& each) {
      const std::string& name = each.variable->name;
      return is_matrix(each) && (each.variable->root == variable || name.ends_with('.' + variable));
    };
    const std::vector<Candidate> named = shortlist(path, file, {is_named, is_inside});
    if (!is_named(named.front()) && (named.size() > 1 || !is_inside(named.front()))) {
      refuse(path, fmt::format("has no numeric array named `{}`. Choose among {}.", variable,
                               list(named)));
    }
    return named.front();
  }
  const auto is_cube = [](const Candidate& each) { return each.bands() > 1; };
  const std::vector<Candidate> scenes = shortlist(path, file, {is_cube, is_matrix});
  if (scenes.size() > 1) {
    refuse(path, fmt::format("holds several arrays that could be meant: {}. Choose one with "
                             "`--set variable=NAME`, or `--variable NAME` for `cagtp inspect`.",
                             list(scenes)));
  }
  return scenes.front();
}

}  // namespace

bool is_matlab(const fs::path& path) { return lowercase_extension(path) == ".mat"; }

Scene read_mat_scene(const fs::path& path, const std::string& variable, const std::string& axes) {
  MatFile file(path);
  return load(path, file, choose_variable(path, file, variable), axes);
}

std::vector<std::size_t> mat_shape(const fs::path& path, const std::string& variable) {
  MatFile file(path);
  const Candidate chosen = choose_variable(path, file, variable);
  if (chosen.bands() > 1) {
    return {chosen.rows(), chosen.columns(), chosen.bands()};
  }
  return chosen.rows() == 1 && chosen.variable->shape.size() == 2 ? std::vector{chosen.columns()}
                                                                  : chosen.variable->shape;
}

MatTable read_mat_table(const fs::path& path, const std::string& variable) {
  MatFile file(path);
  return load_table(path, file, choose_variable(path, file, variable));
}

bool has_mat_column(const fs::path& path, std::size_t rows) {
  MatFile file(path);
  return std::ranges::any_of(find_candidates(file), is_vector_of(rows));
}

MatTable read_mat_column(const fs::path& path, std::size_t rows, const std::string& variable) {
  MatFile file(path);
  if (!variable.empty()) {
    return load_table(path, file, choose_variable(path, file, variable));
  }
  const std::vector<Candidate> columns = shortlist(path, file, {is_vector_of(rows)});
  if (columns.size() > 1) {
    refuse(path, fmt::format("holds several arrays that could be the labels: {}. Choose one with "
                             "`--set label-field=NAME`.",
                             list(columns)));
  }
  return load_table(path, file, columns.front());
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
