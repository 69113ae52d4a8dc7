#include "engine/data/detail/raster_placement.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <gdal_alg.h>
#include <ogr_srs_api.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/ground.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster_georeference.hpp"

namespace cagtp::data {
namespace detail {
namespace {

/// It is kept out of GDAL's list, where it would open any name that spells out an address.
GDALDriverH memory_driver() {
  static GDALDriverH driver = [] {
    reinterpret_cast<void (*)()>(gdal_symbol("GDALRegister_MEM"))();
    GDALDriverH found = GDAL(GDALGetDriverByName)("MEM");
    GDAL(GDALDeregisterDriver)(found);
    return found;
  }();
  return driver;
}

GdalDataset dataset_at(const Grid& grid) {
  GdalDataset dataset = dataset_in_memory(grid.rows, grid.columns);
  write_georeference(dataset.get(), grid.georeference);
  return dataset;
}

bool names_its_system(const Grid& grid) {
  const Georeference& place = grid.georeference;
  return !(place.transform.empty() ? place.control_projection : place.projection).empty();
}

/// Between longitudes and latitudes in degrees, in metres.
double great_circle(double x1, double y1, double x2, double y2) {
  constexpr double earth_radius = 6'371'000;
  constexpr double degree = std::numbers::pi / 180;
  const auto haversine = [](double angle) { return std::pow(std::sin(angle * degree / 2), 2); };
  const double share =
      haversine(y2 - y1) + std::cos(y1 * degree) * std::cos(y2 * degree) * haversine(x2 - x1);
  return 2 * earth_radius * std::asin(std::sqrt(share));
}

/// From the scene to the nearest edge of the extent: "5.2 km". Empty if they overlap, or if that
/// cannot be told.
std::string gap_between(const Grid& extent, const Grid& scene) {
  const Points own = lattice_over({0, 0, scene.rows, scene.columns});
  Points nearest = Placement{extent, scene}.to_first(own);
  const auto columns = static_cast<double>(extent.columns);
  const auto rows = static_cast<double>(extent.rows);
  if (const auto bounds = bounds_of(nearest)) {
    if (const auto [left, top, right, bottom] = *bounds;
        left < columns && right > 0 && top < rows && bottom > 0) {
      return {};
    }
  }
  for (std::size_t i = 0; i < own.x.size(); ++i) {
    nearest.x[i] = std::isnan(nearest.x[i]) ? 0 : std::clamp(nearest.x[i], 0.0, columns);
    nearest.y[i] = std::isnan(nearest.y[i]) ? 0 : std::clamp(nearest.y[i], 0.0, rows);
  }
  const bool on_earth = names_its_system(extent) && names_its_system(scene);
  const Grid common = coordinates_of("the globe", on_earth ? SRS_WKT_WGS84_LAT_LONG : "");
  const Points from = Placement{common, scene}.to_first(own);
  const Points to = Placement{common, extent}.to_first(nearest);
  double gap = HUGE_VAL;
  for (std::size_t i = 0; i < own.x.size(); ++i) {
    gap = std::fmin(gap, on_earth ? great_circle(from.x[i], from.y[i], to.x[i], to.y[i])
                                  : std::hypot(from.x[i] - to.x[i], from.y[i] - to.y[i]));
  }
  if (!std::isfinite(gap)) {
    return {};
  }
  if (!on_earth || gap < 1000) {
    return fmt::format("{:.{}f} {}", gap, gap < 10 ? 2 : 0, on_earth ? "m" : "map units");
  }
  return gap < 100'000 ? fmt::format("{:.1f} km", gap / 1000)
                       : units::count(static_cast<std::uint64_t>(std::llround(gap / 1000))) + " km";
}

}  // namespace

GdalDataset dataset_in_memory(std::size_t rows, std::size_t columns, GDALDataType type,
                              void* values) {
  const GdalMessages messages;
  GdalDataset dataset{GDAL(GDALCreate)(memory_driver(), "", static_cast<int>(columns),
                                       static_cast<int>(rows), 0, GDT_Byte, nullptr)};
  std::string address = fmt::format("DATAPOINTER={}", values);
  std::array<char*, 2> options{address.data(), nullptr};
  if (!dataset ||
      (values != nullptr && GDAL(GDALAddBand)(dataset.get(), type, options.data()) != CE_None)) {
    throw InputError{
        fmt::format("GDAL cannot make a grid of {} × {}: {}.", rows, columns, messages.failure())};
  }
  return dataset;
}

Grid coordinates_of(std::string name, std::string projection) {
  return {std::move(name), 1, 1, {{0, 1, 0, 0, 0, 1}, std::move(projection)}};
}

int BoxPlacement::transform(void* self, int backwards, int count, double* x, double* y,
                            double* /*z*/, int* placed) {
  const auto& boxes = *static_cast<const BoxPlacement*>(self);
  const PixelBox& from = backwards != 0 ? boxes.second : boxes.first;
  const PixelBox& to = backwards != 0 ? boxes.first : boxes.second;
  Points points;
  for (int i = 0; i < count; ++i) {
    points.add(x[i] + static_cast<double>(from.left), y[i] + static_cast<double>(from.top));
  }
  points = backwards != 0 ? boxes.placement.to_first(std::move(points))
                          : boxes.placement.to_second(std::move(points));
  for (int i = 0; i < count; ++i) {
    placed[i] = std::isnan(points.x[i]) ? 0 : 1;
    x[i] = placed[i] != 0 ? points.x[i] - static_cast<double>(to.left) : HUGE_VAL;
    y[i] = placed[i] != 0 ? points.y[i] - static_cast<double>(to.top) : HUGE_VAL;
  }
  return 1;
}

Points lattice_over(const PixelBox& box) {
  constexpr std::size_t steps = 32;
  Points points;
  for (std::size_t down = 0; down <= steps; ++down) {
    for (std::size_t across = 0; across <= steps; ++across) {
      points.add(static_cast<double>(box.left * steps + box.columns * across) / steps,
                 static_cast<double>(box.top * steps + box.rows * down) / steps);
    }
  }
  return points;
}

std::optional<std::array<double, 4>> bounds_of(const Points& points) {
  std::array bounds{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    bounds = {std::fmin(bounds[0], points.x[i]), std::fmin(bounds[1], points.y[i]),
              std::fmax(bounds[2], points.x[i]), std::fmax(bounds[3], points.y[i])};
  }
  return bounds[0] <= bounds[2] ? std::optional{bounds} : std::nullopt;
}

void refuse_elsewhere(const std::filesystem::path& path, const Grid& extent, const Grid& scene) {
  std::string gap;
  try {
    gap = gap_between(extent, scene);
  } catch (const InputError&) {
    gap.clear();  // a local coordinate system has no place on the globe
  }
  refuse(path,
         fmt::format("{} {}. Choose the file that belongs to this scene, or correct its "
                     "coordinate system.",
                     gap.empty() ? "marks no pixel of" : "lies " + gap + " from", scene.name));
}

}  // namespace detail

Placement::Placement(const Grid& first, const Grid& second) {
  const detail::GdalMessages messages;
  // Longitudes are wrapped around the first grid's middle, which plain coordinates do not have.
  std::string wrapping = fmt::format("INSERT_CENTER_LONG={}", first.on_the_ground());
  std::array<char*, 2> options{wrapping.data(), nullptr};
  void* transformer = GDAL(GDALCreateGenImgProjTransformer2)(
      detail::dataset_at(first).get(), detail::dataset_at(second).get(), options.data());
  if (transformer == nullptr) {
    throw InputError{
        fmt::format("The coordinates of {} cannot be related to those of {}: {:.200}. Give both a "
                    "coordinate system on the Earth.",
                    first.name, second.name, messages.failure())};
  }
  transformer_.reset(transformer, GDAL(GDALDestroyGenImgProjTransformer));
}

Points Placement::moved(Points points, bool backwards) const {
  const std::size_t count = points.x.size();
  if (count == 0) {
    return points;
  }
  const detail::GdalMessages quiet;
  std::vector<double> heights(count);
  std::vector<int> placed(count);
  GDAL(GDALGenImgProjTransform)(transformer_.get(), backwards ? 1 : 0, static_cast<int>(count),
                                points.x.data(), points.y.data(), heights.data(), placed.data());
  for (std::size_t i = 0; i < count; ++i) {
    if (placed[i] == 0 || !std::isfinite(points.x[i]) || !std::isfinite(points.y[i])) {
      points.x[i] = points.y[i] = NAN;
    }
  }
  return points;
}

}  // namespace cagtp::data
