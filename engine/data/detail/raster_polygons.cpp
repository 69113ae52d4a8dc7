#include <gdal_alg.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include "engine/base/errors.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/detail/raster_draft.hpp"
#include "engine/data/detail/raster_georeference.hpp"
#include "engine/data/detail/raster_placement.hpp"

namespace cagtp::data::detail {
namespace {

constexpr unsigned use_shift = 16;

OGRLayerH add_label_layer(GDALDatasetH package, GDALDatasetH raster) {
  OGRLayerH layer = GDAL(GDALDatasetCreateLayer)(package, "labels", GDAL(GDALGetSpatialRef)(raster),
                                                 wkbPolygon, nullptr);
  for (const auto& [name, type] :
       {std::pair{"class", OFTInteger}, {"name", OFTString}, {"use", OFTString}}) {
    OGRFieldDefnH field = GDAL(OGR_Fld_Create)(name, type);
    GDAL(OGR_L_CreateField)(layer, field, 1);
    GDAL(OGR_Fld_Destroy)(field);
  }
  return layer;
}

/// Polygons are traced with their class and their use in one number, which this takes apart.
bool describe_polygons(OGRLayerH layer, const GroundTruth& map, bool with_uses) {
  const GIntBig count = GDAL(OGR_L_GetFeatureCount)(layer, 1);
  for (GIntBig number = 1; number <= count; ++number) {
    const std::unique_ptr<void, void (*)(OGRFeatureH)> feature{
        GDAL(OGR_L_GetFeature)(layer, number), GDAL(OGR_F_Destroy)};
    const auto both = static_cast<unsigned>(GDAL(OGR_F_GetFieldAsInteger)(feature.get(), 0));
    const auto id = static_cast<std::uint16_t>(both);
    GDAL(OGR_F_SetFieldInteger)(feature.get(), 0, id);
    GDAL(OGR_F_SetFieldString)(feature.get(), 1, map.names.at(id).c_str());
    if (with_uses) {
      GDAL(OGR_F_SetFieldString)
      (feature.get(), 2, std::array{"unused", "training", "test"}.at(both >> use_shift));
    }
    if (GDAL(OGR_L_SetFeature)(layer, feature.get()) != OGRERR_NONE) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string encode_geopackage(const GroundTruth& map, std::span<const std::uint8_t> uses,
                              const Georeference& georeference) {
  std::vector<std::uint32_t> values{map.classes.begin(), map.classes.end()};
  for (std::size_t p = 0; p < uses.size(); ++p) {
    values[p] |= values[p] != 0 ? std::uint32_t{uses[p]} << use_shift : 0;
  }
  const GdalMessages messages;
  const GdalDataset raster = dataset_in_memory(map.rows, map.columns, GDT_Int32, values.data());
  write_georeference(raster.get(), georeference);
  GDALRasterBandH band = GDAL(GDALGetRasterBand)(raster.get(), 1);
  GDAL(GDALSetRasterNoDataValue)(band, 0);

  reinterpret_cast<void (*)()>(gdal_symbol("RegisterOGRGeoPackage"))();
  const Draft draft;
  GdalDataset package{GDAL(GDALCreate)(GDAL(GDALGetDriverByName)("GPKG"),
                                       (draft.folder() + "labels.gpkg").c_str(), 0, 0, 0,
                                       GDT_Unknown, nullptr)};
  bool written = false;
  if (OGRLayerH layer = package ? add_label_layer(package.get(), raster.get()) : nullptr;
      layer != nullptr && GDAL(GDALDatasetStartTransaction)(package.get(), 0) == OGRERR_NONE) {
    written = GDAL(GDALPolygonize)(band, GDAL(GDALGetMaskBand)(band), layer, 0, nullptr, nullptr,
                                   nullptr) == CE_None &&
              describe_polygons(layer, map, !uses.empty());
    written = GDAL(GDALDatasetCommitTransaction)(package.get()) == OGRERR_NONE && written;
  }
  package.reset();
  if (!written || !messages.failure().empty()) {
    throw Error{
        fmt::format("GDAL cannot write the polygons: {}. Save them as .tif.", messages.failure())};
  }
  return draft.bytes("labels.gpkg");
}

}  // namespace cagtp::data::detail
