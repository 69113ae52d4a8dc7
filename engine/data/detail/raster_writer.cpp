#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/detail/gdal.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/detail/raster_draft.hpp"
#include "engine/data/detail/raster_georeference.hpp"

namespace cagtp::data::detail {
namespace {

/// Formats list names and colours by position, so ids that are not in use get entries too.
void set_legend(GDALRasterBandH band, const GroundTruth& map, bool envi) {
  const std::size_t count = map.names.empty() ? 1 : map.names.rbegin()->first + 1U;
  std::vector<std::string> names(count, envi ? "Unused" : "");
  names[0] = "Unclassified";
  const std::unique_ptr<void, void (*)(GDALColorTableH)> colors{GDAL(GDALCreateColorTable)(GPI_RGB),
                                                                GDAL(GDALDestroyColorTable)};
  const GDALColorEntry clear{};
  GDAL(GDALSetColorEntry)(colors.get(), 0, &clear);
  for (const auto& [id, name] : map.names) {
    names[id] = name;
    const auto part = [rgb = map.colors.at(id)](unsigned shift) {
      return static_cast<short>(rgb >> shift & 255U);
    };
    const GDALColorEntry color{part(16), part(8), part(0), 255};
    GDAL(GDALSetColorEntry)(colors.get(), id, &color);
    if (envi) {
      // A header's lists have no way to quote.
      std::ranges::replace(names[id], ',', ';');
      std::ranges::replace(names[id], '{', '(');
      std::ranges::replace(names[id], '}', ')');
      std::ranges::replace_if(names[id], [](unsigned char c) { return c < ' '; }, ' ');
    } else {
      // GDAL keeps a TIFF's category names beside it, where a copy may leave them behind.
      GDAL(GDALSetMetadataItem)(band, fmt::format("CLASS_{}", id).c_str(), name.c_str(), nullptr);
    }
  }
  std::vector<char*> list(count + 1);
  std::ranges::transform(names, list.begin(), [](std::string& name) { return name.data(); });
  GDAL(GDALSetRasterCategoryNames)(band, list.data());
  GDAL(GDALSetRasterColorTable)(band, colors.get());
  GDAL(GDALSetRasterNoDataValue)(band, 0);
}

/// The classes, or the floats in their place if there are any.
void write(const std::string& draft, bool envi, const GroundTruth& map,
           const Georeference& georeference, std::vector<float> floats = {}) {
  const GdalMessages messages;
  const auto rows = static_cast<int>(map.rows);
  const auto columns = static_cast<int>(map.columns);
  const bool wide = !map.names.empty() && map.names.rbegin()->first > UINT8_MAX;
  const GDALDataType type = !floats.empty() ? GDT_Float32 : wide ? GDT_UInt16 : GDT_Byte;
  std::string compression = "COMPRESS=DEFLATE";
  std::array<char*, 2> options{envi ? nullptr : compression.data()};
  GdalDataset dataset{GDAL(GDALCreate)(GDAL(GDALGetDriverByName)(envi ? "ENVI" : "GTiff"),
                                       draft.c_str(), columns, rows, 1, type, options.data())};
  bool written = false;
  if (dataset) {
    write_georeference(dataset.get(), georeference);
    GDALRasterBandH band = GDAL(GDALGetRasterBand)(dataset.get(), 1);
    void* values = floats.data();
    if (floats.empty()) {
      set_legend(band, map, envi);
      values = const_cast<std::uint16_t*>(map.classes.data());
    } else {
      GDAL(GDALSetRasterNoDataValue)(band, NAN);
    }
    written = GDAL(GDALRasterIO)(band, GF_Write, 0, 0, columns, rows, values, columns, rows,
                                 floats.empty() ? GDT_UInt16 : type, 0, 0) == CE_None;
    dataset.reset();
  }
  if (!written || !messages.failure().empty()) {
    throw Error{
        fmt::format("GDAL cannot write the map: {}. Choose another format.", messages.failure())};
  }
  // Drivers round off what their format cannot say, so only reading it back tells.
  dataset.reset(GDAL(GDALOpenEx)(draft.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  if (const std::string lost = dataset ? georeference_lost(dataset.get(), georeference) : "";
      !lost.empty()) {
    throw InputError{fmt::format(
        "{} cannot hold the scene's {}, so the map would lie in the wrong place. Save it as {}.",
        envi ? "An ENVI file" : "A GeoTIFF", lost, envi ? ".tif" : ".npy")};
  }
}

}  // namespace

std::vector<std::string> encode_geotiff(const GroundTruth& map, const Georeference& georeference) {
  const Draft draft;
  write(draft.folder() + "map.tif", false, map, georeference);
  return {draft.bytes("map.tif"), draft.bytes("map.tif.aux.xml")};
}

std::vector<std::string> encode_confidence(const GroundTruth& map,
                                           std::span<const std::uint8_t> confidence,
                                           const Georeference& georeference) {
  std::vector<float> floats(confidence.size());
  for (std::size_t p = 0; p < floats.size(); ++p) {
    floats[p] = map.classes[p] != 0 ? static_cast<float>(confidence[p]) / 255 : NAN;
  }
  const Draft draft;
  write(draft.folder() + "map.tif", false, map, georeference, std::move(floats));
  return {draft.bytes("map.tif"), draft.bytes("map.tif.aux.xml")};
}

std::vector<std::string> encode_envi(const GroundTruth& map, const Georeference& georeference) {
  const Draft draft;
  const std::string name = draft.folder() + "map.img";
  write(name, true, map, georeference);
  std::string header = draft.bytes("map.hdr");
  if (const std::size_t at = header.find(name); at != std::string::npos) {
    header.replace(at, name.size(), map_description);
  }
  // ENVI takes these for latitudes and longitudes. GDAL's notes have them with their projection.
  if (const std::size_t at = header.find("\ngeo points = {");
      at != std::string::npos && georeference.control_projection.starts_with("PROJ")) {
    header.erase(at, header.find('}', at) + 1 - at);
  }
  const bool noted = !georeference.control_points.empty() || !georeference.rpc.empty();
  return {draft.bytes("map.img"), header, noted ? draft.bytes("map.img.aux.xml") : ""};
}

}  // namespace cagtp::data::detail
