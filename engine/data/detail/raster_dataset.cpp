#include "engine/data/detail/raster_dataset.hpp"

#include <bit>

#include <fmt/core.h>

#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/input_file.hpp"

namespace cagtp::data::detail {

void check_described_whole(const std::filesystem::path& path, const GdalMessages& messages) {
  if (messages.met_the_end()) {
    refuse(path, "is cut: a part of its description is missing. The copy may be incomplete.");
  }
}

GdalDataset open_dataset(const std::filesystem::path& path, const std::string& name,
                         unsigned flags) {
  const GdalMessages messages;
  GdalDataset dataset{GDAL(GDALOpenEx)(name.c_str(), flags, nullptr, nullptr, nullptr)};
  if (dataset) {
    check_described_whole(path, messages);
    return dataset;
  }
  if (!messages.failure().empty() || flags != GDAL_OF_RASTER) {
    refuse(path,
           fmt::format("cannot be read: {}. Copy or save it again.",
                       messages.failure().empty() ? "it is damaged or cut" : messages.failure()));
  }
  if (const auto header = header_of(path)) {
    refuse(*header,
           "is not a usable ENVI header. It needs a first line `ENVI`, and `samples`, `lines`, "
           "`bands` and `data type`.");
  }
  refuse(path,
         "is not a scene in a format that is read, and has no ENVI header (.hdr) beside it. Use "
         "ENVI, GeoTIFF, a MATLAB (.mat) or a NumPy (.npy) file.");
}

Element element_for(const std::filesystem::path& path, GDALDataType type) {
  if (GDAL(GDALDataTypeIsComplex)(type) != 0) {
    refuse(path, "holds complex numbers. Save their real part or magnitude.");
  }
  const auto bytes = static_cast<unsigned>(GDAL(GDALGetDataTypeSizeBytes)(type));
  if (GDAL(GDALDataTypeIsFloating)(type) != 0) {
    return bytes == 2 ? Element::f16 : bytes == 4 ? Element::f32 : Element::f64;
  }
  // Element lists the integers by size, each unsigned and then signed.
  return static_cast<Element>(2 * std::countr_zero(bytes) +
                              (GDAL(GDALDataTypeIsSigned)(type) != 0 ? 1 : 0));
}

Element element_for(const std::filesystem::path& path, GDALRasterBandH band) {
  // Before version 3.7, GDAL gives signed bytes as unsigned.
  const char* kind = GDAL(GDALGetMetadataItem)(band, "PIXELTYPE", "IMAGE_STRUCTURE");
  const Element element = element_for(path, GDAL(GDALGetRasterDataType)(band));
  return element == Element::u8 && kind != nullptr && std::string_view{kind} == "SIGNEDBYTE"
             ? Element::i8
             : element;
}

Attributes metadata_of(GDALMajorObjectH object) {
  Attributes attributes;
  for (const char* domain : {"ENVI", "", "IMAGERY"}) {
    const CSLConstList entries = GDAL(GDALGetMetadata)(object, domain);
    for (std::size_t i = 0; entries != nullptr && entries[i] != nullptr; ++i) {
      const std::string_view entry = entries[i];
      if (const std::size_t equals = entry.find('='); equals != std::string_view::npos) {
        attributes.add(entry.substr(0, equals), entry.substr(equals + 1));
      }
    }
  }
  return attributes;
}

Attributes band_metadata(GDALRasterBandH band) {
  Attributes attributes;
  int has = 0;
  if (const double none = GDAL(GDALGetRasterNoDataValue)(band, &has); has != 0) {
    attributes.add("_FillValue", std::vector{none});
  }
  attributes.add("data gain values", std::vector{GDAL(GDALGetRasterScale)(band, nullptr)});
  attributes.add("data offset values", std::vector{GDAL(GDALGetRasterOffset)(band, nullptr)});
  attributes.add(metadata_of(band));
  return attributes;
}

}  // namespace cagtp::data::detail
