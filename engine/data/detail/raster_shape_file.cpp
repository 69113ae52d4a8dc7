#include "engine/data/detail/raster_shape_file.hpp"

#include <algorithm>

#include <cpl_conv.h>
#include <cpl_http.h>
#include <fmt/format.h>
#include <ogr_srs_api.h>

#include "engine/base/first_few.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

/// GeoJSON may give its coordinate system as a link, which GDAL would follow.
CPLHTTPResult* refuse_to_fetch(const char* /*url*/, CSLConstList /*options*/,
                               GDALProgressFunc /*progress*/, void* /*progress_data*/,
                               CPLHTTPFetchWriteFunc /*write*/, void* /*write_data*/,
                               void* /*data*/) {
  auto* result = static_cast<CPLHTTPResult*>(GDAL(CPLCalloc)(1, sizeof(CPLHTTPResult)));
  result->nStatus = 1;
  return result;
}

GdalDataset open_shapes(const std::filesystem::path& path) {
  static const bool ready = [] {
    GDAL(CPLHTTPSetFetchCallback)(refuse_to_fetch, nullptr);
    for (const char* driver : {"RegisterOGRGeoPackage", "RegisterOGRShape", "RegisterOGRGeoJSON"}) {
      reinterpret_cast<void (*)()>(gdal_symbol(driver))();
    }
    return true;
  }();
  static_cast<void>(ready);
  const InputFile readable(path);
  const GdalMessages messages;
  const std::array<const char*, 4> drivers{"GPKG", "ESRI Shapefile", "GeoJSON", nullptr};
  GdalDataset dataset{GDAL(GDALOpenEx)(std::filesystem::absolute(path).c_str(), GDAL_OF_VECTOR,
                                       drivers.data(), nullptr, nullptr)};
  if (!dataset || !messages.failure().empty()) {
    refuse(path, fmt::format("cannot be read as polygons or points{}{}. Save it again as a "
                             "GeoPackage, as GeoJSON, or as a Shapefile with its .shx and .dbf.",
                             messages.failure().empty() ? "" : ": ", messages.failure()));
  }
  return dataset;
}

int field_named(OGRLayerH layer, const std::string& name) {
  return GDAL(OGR_FD_GetFieldIndex)(GDAL(OGR_L_GetLayerDefn)(layer), name.c_str());
}

}  // namespace

ShapeFile::ShapeFile(std::filesystem::path path, const LabelChoice& choice)
    : path_{std::move(path)}, dataset_{open_shapes(path_)} {
  const GdalMessages quiet;
  choose_layer(choice);
  choose_field(choice.field);
}

void ShapeFile::choose_layer(const LabelChoice& choice) {
  std::vector<OGRLayerH> layers;
  std::vector<std::string> names;
  for (int i = 0; i < GDAL(GDALDatasetGetLayerCount)(dataset_.get()); ++i) {
    // QGIS keeps its styles in a layer without geometry.
    if (OGRLayerH layer = GDAL(GDALDatasetGetLayer)(dataset_.get(), i);
        GDAL(OGR_L_GetGeomType)(layer) != wkbNone) {
      layers.push_back(layer);
      names.emplace_back(GDAL(OGR_L_GetName)(layer));
    }
  }
  if (layers.empty()) {
    refuse(path_, "holds no polygons or points. Choose the file that has the labels.");
  }
  if (!choice.layer.empty()) {
    std::erase_if(layers, [&](OGRLayerH at) { return choice.layer != GDAL(OGR_L_GetName)(at); });
  } else if (layers.size() > 1 && !choice.field.empty()) {
    std::erase_if(layers, [&](OGRLayerH at) { return field_named(at, choice.field) < 0; });
  }
  if (layers.size() != 1) {
    refuse(path_, fmt::format("has the layers {}. Choose the one that holds the labels with `--set "
                              "label-layer=NAME`.",
                              first_few(names, excerpt, 24)));
  }
  layer_ = layers.front();
}

void ShapeFile::choose_field(const std::string& name) {
  OGRFeatureDefnH fields = GDAL(OGR_L_GetLayerDefn)(layer_);
  std::vector<std::string> names(static_cast<std::size_t>(GDAL(OGR_FD_GetFieldCount)(fields)));
  for (int i = 0; std::string & each : names) {
    each = GDAL(OGR_Fld_GetNameRef)(GDAL(OGR_FD_GetFieldDefn)(fields, i++));
  }
  if (names.empty()) {
    refuse(path_,
           "has no field that could hold the classes. Add one, or for a Shapefile copy its .dbf "
           "too.");
  }
  own_ = names == std::vector<std::string>{"class", "name", "use"} &&
         (name.empty() || name == "class");
  field_ = own_ || (name.empty() && names.size() == 1) ? 0 : field_named(layer_, name);
  if (field_ < 0) {
    refuse(path_, fmt::format("has {}the fields {}. Choose the one that holds the classes with "
                              "`--set label-field=NAME`.",
                              name.empty() ? "" : "no field " + excerpt(name) + ", only ",
                              first_few(names, excerpt, 24)));
  }
}

std::string ShapeFile::projection() const {
  const GdalMessages quiet;
  OGRSpatialReferenceH system = GDAL(OGR_L_GetSpatialRef)(layer_);
  if (system == nullptr) {
    return {};
  }
  // A GeoPackage has two stand-ins for none: "Undefined geographic SRS" and its Cartesian twin.
  if (const char* name = GDAL(OSRGetName)(system);
      name != nullptr && std::string_view{name}.starts_with("Undefined ")) {
    return {};
  }
  char* text = nullptr;
  const std::array<const char*, 2> options{"FORMAT=WKT2", nullptr};
  GDAL(OSRExportToWktEx)(system, &text, options.data());
  const std::unique_ptr<char, void (*)(void*)> owned{text, GDAL(VSIFree)};
  return text != nullptr ? text : "";
}

std::optional<std::array<double, 4>> ShapeFile::bounds() const {
  const GdalMessages quiet;
  GDAL(OGR_L_SetSpatialFilter)(layer_, nullptr);
  OGREnvelope box;
  if (GDAL(OGR_L_GetExtent)(layer_, &box, 1) != OGRERR_NONE) {
    return std::nullopt;
  }
  return std::array{box.MinX, box.MinY, box.MaxX, box.MaxY};
}

std::vector<LabelledShape> ShapeFile::shapes_within(const std::array<double, 4>& bounds) {
  const GdalMessages messages;
  GDAL(OGR_L_SetSpatialFilterRect)(layer_, bounds[0], bounds[1], bounds[2], bounds[3]);
  GDAL(OGR_L_ResetReading)(layer_);
  const auto next = GDAL(OGR_L_GetNextFeature);
  const auto geometry_of = GDAL(OGR_F_GetGeometryRef);
  const auto straightened = GDAL(OGR_G_GetLinearGeometry);
  const auto text_of = GDAL(OGR_F_GetFieldAsString);
  const auto destroy = GDAL(OGR_G_DestroyGeometry);
  std::vector<LabelledShape> shapes;
  std::unique_ptr<void, void (*)(OGRFeatureH)> feature{next(layer_), GDAL(OGR_F_Destroy)};
  for (; feature; feature.reset(next(layer_))) {
    if (OGRGeometryH geometry = geometry_of(feature.get())) {
      shapes.push_back({{straightened(geometry, 0, nullptr), destroy},
                        std::string{trim(text_of(feature.get(), field_))}});
      if (own_) {
        shapes.back().name = text_of(feature.get(), 1);
        shapes.back().use = text_of(feature.get(), 2);
      }
    }
  }
  if (!messages.failure().empty()) {
    refuse(path_, fmt::format("cannot be read to its end: {}. The copy may be incomplete.",
                              messages.failure()));
  }
  return shapes;
}

}  // namespace cagtp::data::detail
