#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <gdalwarper.h>

#include "engine/base/errors.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/detail/ground.hpp"
#include "engine/data/detail/raster_placement.hpp"

namespace cagtp::data::detail {
namespace {

constexpr std::size_t most_warped_pixels = std::size_t{8} << 20U;

/// The labels under a box of the scene, with a margin for curved edges. It may be empty.
PixelBox labels_under(const PixelBox& box, const Placement& placement, const Grid& labels) {
  constexpr double margin = 2;
  const auto bounds = bounds_of(placement.to_first(lattice_over(box)));
  if (!bounds) {
    return {};
  }
  const auto within = [](double at, std::size_t size) {
    return static_cast<std::size_t>(std::clamp(at, 0.0, static_cast<double>(size)));
  };
  const auto [left, top, right, bottom] = *bounds;
  PixelBox under{within(top - margin, labels.rows), within(left - margin, labels.columns)};
  under.rows = within(bottom + margin, labels.rows) - under.top;
  under.columns = within(right + margin, labels.columns) - under.left;
  return under;
}

/// A vote needs about four labels in the scene's middle pixel.
GDALResampleAlg resampling_for(const Placement& placement, const Grid& scene) {
  const double column = static_cast<double>(scene.columns) / 2;
  const double row = static_cast<double>(scene.rows) / 2;
  const auto [x, y] = placement.to_first({{column, column + 1, column}, {row, row, row + 1}});
  const double area = std::abs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]));
  return area > 3.5 ? GRA_Mode : GRA_NearestNeighbour;
}

template <class Value>
std::vector<Value> warp_values(std::vector<Value> from, BoxPlacement boxes,
                               GDALResampleAlg resampling, const std::string& name) {
  constexpr GDALDataType type = sizeof(Value) == 1 ? GDT_Byte : GDT_UInt16;
  std::vector<Value> to(boxes.second.size());
  const GdalMessages messages;
  const GdalDataset source =
      dataset_in_memory(boxes.first.rows, boxes.first.columns, type, from.data());
  const GdalDataset target =
      dataset_in_memory(boxes.second.rows, boxes.second.columns, type, to.data());
  const std::unique_ptr<GDALWarpOptions, void (*)(GDALWarpOptions*)> options{
      GDAL(GDALCreateWarpOptions)(), GDAL(GDALDestroyWarpOptions)};
  options->hSrcDS = source.get();
  options->hDstDS = target.get();
  options->eResampleAlg = resampling;
  options->pfnTransformer = BoxPlacement::transform;
  options->pTransformerArg = &boxes;
  // More threads would each need a copy of the transformer.
  options->papszWarpOptions = GDAL(CSLSetNameValue)(nullptr, "NUM_THREADS", "1");
  GDAL(GDALWarpInitDefaultBandMapping)(options.get(), 1);
  const std::unique_ptr<void, void (*)(GDALWarpOperationH)> warp{
      GDAL(GDALCreateWarpOperation)(options.get()), GDAL(GDALDestroyWarpOperation)};
  if (!warp || GDAL(GDALWarpRegion)(warp.get(), 0, 0, static_cast<int>(boxes.second.columns),
                                    static_cast<int>(boxes.second.rows), 0, 0,
                                    static_cast<int>(boxes.first.columns),
                                    static_cast<int>(boxes.first.rows)) != CE_None) {
    throw InputError{
        fmt::format("{} cannot be brought onto the scene's grid: {}.", name, messages.failure())};
  }
  return to;
}

/// For each pixel's vote GDAL clears a table of all values of the type, so ids go as bytes where
/// they are few enough.
std::vector<std::uint16_t> warp_box(LabelRaster& labels, const BoxPlacement& boxes,
                                    GDALResampleAlg resampling) {
  GroundTruth part{.classes = labels.read(boxes.first)};
  const std::string name = labels.grid().name;
  const std::set<std::uint16_t> used = ids_in(part);
  if (resampling != GRA_Mode || used.size() > UINT8_MAX) {
    return warp_values(std::move(part.classes), boxes, resampling, name);
  }
  std::vector<std::uint16_t> id_of{0};
  std::vector<std::uint8_t> byte_of(UINT16_MAX + 1);
  for (const std::uint16_t id : used) {
    byte_of[id] = static_cast<std::uint8_t>(id_of.size());
    id_of.push_back(id);
  }
  std::vector<std::uint8_t> bytes(part.classes.size());
  std::ranges::transform(part.classes, bytes.begin(), [&](std::size_t id) { return byte_of[id]; });
  bytes = warp_values(std::move(bytes), boxes, resampling, name);
  std::vector<std::uint16_t> ids(bytes.size());
  std::ranges::transform(bytes, ids.begin(), [&](std::size_t byte) { return id_of[byte]; });
  return ids;
}

}  // namespace

std::vector<std::uint16_t> warp_labels(LabelRaster& labels, const Grid& scene) {
  const Grid grid = labels.grid();
  const Placement placement{grid, scene};
  const GDALResampleAlg resampling = resampling_for(placement, scene);
  std::vector<std::uint16_t> ids(scene.rows * scene.columns);
  for (std::vector<PixelBox> pending{{0, 0, scene.rows, scene.columns}}; !pending.empty();) {
    const PixelBox box = pending.back();
    pending.pop_back();
    const PixelBox under = labels_under(box, placement, grid);
    if (under.size() == 0) {
      continue;
    }
    if (std::max(under.size(), box.size()) > most_warped_pixels && box.size() > 1) {
      // Labels are read by rows, so wide boxes cost less than square ones.
      PixelBox first = box;
      PixelBox second = box;
      if (box.rows > 1 && box.rows * 8 > box.columns) {
        first.rows /= 2;
        second = {box.top + first.rows, box.left, box.rows - first.rows, box.columns};
      } else {
        first.columns /= 2;
        second = {box.top, box.left + first.columns, box.rows, box.columns - first.columns};
      }
      pending.insert(pending.end(), {second, first});
      continue;
    }
    const std::vector<std::uint16_t> warped = warp_box(labels, {placement, under, box}, resampling);
    for (std::size_t row = 0; row < box.rows; ++row) {
      std::copy_n(&warped[row * box.columns], box.columns,
                  &ids[(box.top + row) * scene.columns + box.left]);
    }
  }
  return ids;
}

}  // namespace cagtp::data::detail
