#include "engine/data/detail/raster_georeference.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace cagtp::data::detail {
namespace {

/// A file's text rounds coordinates, but by far less than this share of a pixel's side.
constexpr double transform_tolerance = 1e-6;

bool same_transform(std::span<const double> one, std::span<const double> other) {
  const double side = std::min(std::hypot(one[1], one[4]), std::hypot(one[2], one[5]));
  for (std::size_t i = 0; i < one.size(); ++i) {
    // An error in a step grows across the scene, and one in the origin does not.
    const double allowed = side * transform_tolerance * (i % 3 == 0 ? 1000 : 1);
    if (std::abs(one[i] - other[i]) > allowed) {
      return false;
    }
  }
  return true;
}

}  // namespace

Georeference georeference_of(GDALDatasetH dataset) {
  Georeference georeference;
  if (std::vector<double> transform(6);
      GDAL(GDALGetGeoTransform)(dataset, transform.data()) == CE_None) {
    georeference.transform = std::move(transform);
  }
  if (const char* projection = GDAL(GDALGetProjectionRef)(dataset)) {
    georeference.projection = projection;
  }
  const auto count = static_cast<std::size_t>(GDAL(GDALGetGCPCount)(dataset));
  for (const GDAL_GCP& point : std::span{GDAL(GDALGetGCPs)(dataset), count}) {
    georeference.control_points.push_back(
        {point.dfGCPPixel, point.dfGCPLine, point.dfGCPX, point.dfGCPY, point.dfGCPZ});
  }
  if (const char* projection = GDAL(GDALGetGCPProjection)(dataset)) {
    georeference.control_projection = projection;
  }
  const CSLConstList rpc = GDAL(GDALGetMetadata)(dataset, "RPC");
  for (int i = 0; rpc != nullptr && rpc[i] != nullptr; ++i) {
    georeference.rpc.emplace_back(rpc[i]);
  }
  return georeference;
}

void write_georeference(GDALDatasetH dataset, const Georeference& georeference) {
  if (std::vector transform = georeference.transform; transform.size() == 6) {
    GDAL(GDALSetGeoTransform)(dataset, transform.data());
  }
  // A GeoTIFF holds a transform or control points, and the transform is what GDAL goes by.
  if (georeference.transform.empty() && !georeference.control_points.empty()) {
    std::vector<std::string> ids(georeference.control_points.size());
    std::string no_info;
    std::vector<GDAL_GCP> points;
    points.reserve(ids.size());
    for (const ControlPoint& point : georeference.control_points) {
      std::string& id = ids[points.size()] = std::to_string(points.size() + 1);
      points.push_back(
          {id.data(), no_info.data(), point.column, point.row, point.x, point.y, point.z});
    }
    GDAL(GDALSetGCPs)(dataset, static_cast<int>(points.size()), points.data(),
                      georeference.control_projection.c_str());
  } else if (!georeference.projection.empty()) {
    GDAL(GDALSetProjection)(dataset, georeference.projection.c_str());
  }
  if (std::vector rpc = georeference.rpc; !rpc.empty()) {
    std::vector<char*> list(rpc.size() + 1);
    std::ranges::transform(rpc, list.begin(), [](std::string& entry) { return entry.data(); });
    GDAL(GDALSetMetadata)(dataset, list.data(), "RPC");
  }
}

std::string georeference_lost(GDALDatasetH dataset, const Georeference& georeference) {
  const Georeference held = georeference_of(dataset);
  if (georeference.transform.size() == 6) {
    const std::vector<double> identity{0, 1, 0, 0, 0, 1};
    if (!same_transform(georeference.transform,
                        held.transform.empty() ? identity : held.transform)) {
      return "rotated or sheared grid";
    }
  } else if (held.control_points.size() != georeference.control_points.size()) {
    return "control points";
  }
  return held.rpc.empty() && !georeference.rpc.empty() ? "RPCs" : "";
}

}  // namespace cagtp::data::detail
