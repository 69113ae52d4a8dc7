#include "engine/data/detail/axes.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "engine/data/detail/array.hpp"
#include "engine/data/detail/attributes.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

enum class AxisRole : std::uint8_t { unknown, rows, columns, bands };

AxisRole axis_role(std::string_view name) {
  // HDF-EOS writes "YDim:grid", and others "nlines" or "number_of_bands".
  const std::string key = key_of(name.substr(0, name.find(':')));
  const auto among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return std::ranges::any_of(std::array{"", "n", "num", "numberof"}, [&](std::string form) {
        form += word;
        return key == form || key == form + 's' || key == form + "dim";
      });
    });
  };
  if (among({"y", "row", "line", "lat", "latitude", "northing", "downtrack", "alongtrack", "height",
             "orthoy"})) {
    return AxisRole::rows;
  }
  if (among({"x", "col", "column", "sample", "lon", "longitude", "easting", "crosstrack",
             "acrosstrack", "width", "orthox"})) {
    return AxisRole::columns;
  }
  return among({"band", "wavelength", "wl", "wvl", "channel", "spectral", "spectralband", "lambda"})
             ? AxisRole::bands
             : AxisRole::unknown;
}

}  // namespace

Axes with_bands_at(std::size_t side) {
  return {.rows = side == 0 ? 1U : 0U, .columns = side == 2 ? 1U : 2U, .bands = side};
}

Axes parse_axes(const std::filesystem::path& path, std::string_view text, std::size_t sides) {
  std::vector<AxisRole> roles;
  for (const std::string& word : words_of_list(text)) {
    roles.push_back(axis_role(word));
  }
  const auto side = [&](AxisRole role) {
    return static_cast<std::size_t>(std::ranges::find(roles, role) - roles.begin());
  };
  const Axes axes{side(AxisRole::rows), side(AxisRole::columns), side(AxisRole::bands)};
  if (roles.size() != sides || axes.rows == sides || axes.columns == sides ||
      (sides == 3 && axes.bands == sides)) {
    refuse(path, fmt::format("has {} sides, which the axes {} do not describe. Name each once, in "
                             "the stored order, as in `{}rows,columns`.",
                             sides, excerpt(text), sides == 3 ? "bands," : ""));
  }
  return axes;
}

std::optional<Axes> declared_axes(std::span<const std::size_t> shape,
                                  std::span<const std::string> names,
                                  std::span<const std::size_t> wavelength_counts) {
  std::vector<AxisRole> roles(shape.size());
  std::ranges::transform(names, roles.begin(), axis_role);
  const auto sides_that = [&](const auto& test) {
    std::vector<std::size_t> sides;
    for (std::size_t side = 0; side < shape.size(); ++side) {
      if (test(side)) {
        sides.push_back(side);
      }
    }
    return sides;
  };
  Axes axes;
  if (shape.size() == 3) {
    auto sides = sides_that([&](std::size_t side) { return roles[side] == AxisRole::bands; });
    if (sides.empty()) {
      sides = sides_that([&](std::size_t side) { return roles[side] == AxisRole::unknown; });
    }
    if (sides.size() > 1) {
      std::erase_if(sides, [&](std::size_t side) {
        return std::ranges::count(wavelength_counts, shape[side]) == 0;
      });
    }
    if (sides.size() != 1) {
      return std::nullopt;
    }
    axes = with_bands_at(sides[0]);
  }
  if (roles[axes.rows] == AxisRole::columns && roles[axes.columns] == AxisRole::rows) {
    std::swap(axes.rows, axes.columns);
  }
  return axes;
}

std::optional<Axes> evident_axes(std::span<const std::size_t> shape) {
  if (shape[0] == 1 || shape[2] == 1) {
    return with_bands_at(shape[0] == 1 ? 0 : 2);
  }
  // Read otherwise, these would be a sliver of ground. A long last side suggests just that.
  constexpr std::size_t few_planes = 16;
  if (shape[0] <= few_planes && shape[0] < std::min(shape[1], shape[2]) &&
      shape[2] <= 4 * shape[1]) {
    return with_bands_at(0);
  }
  return std::nullopt;
}

void ask_for_axes(const std::filesystem::path& path, std::string_view what,
                  std::span<const std::size_t> shape) {
  refuse(path, fmt::format("does not say which side of {} ({}) is the bands. Give the order, as in "
                           "`--set axes=rows,columns,bands` or `--set axes=bands,rows,columns`, or "
                           "with `--axes` for `cagtp inspect`.",
                           what, describe_shape(shape)));
}

}  // namespace cagtp::data::detail
