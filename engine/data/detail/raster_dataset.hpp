#pragma once

#include <filesystem>
#include <string>

#include "engine/data/detail/array.hpp"
#include "engine/data/detail/attributes.hpp"
#include "engine/data/detail/gdal.hpp"

/// What the readers of rasters, pages and arrays ask of GDAL.
namespace cagtp::data::detail {

/// Throws InputError if GDAL went on without some of the file's tags, such as its place.
void check_described_whole(const std::filesystem::path& path, const GdalMessages& messages);

/// `name` is GDAL's for the user's `path`. Throws InputError.
GdalDataset open_dataset(const std::filesystem::path& path, const std::string& name,
                         unsigned flags = GDAL_OF_RASTER);

/// Throws InputError for complex numbers.
Element element_for(const std::filesystem::path& path, GDALDataType type);
Element element_for(const std::filesystem::path& path, GDALRasterBandH band);

/// Of a dataset or a band, in the default domain and in those that describe bands.
Attributes metadata_of(GDALMajorObjectH object);

/// The same, with the band's no-data, scale and offset.
Attributes band_metadata(GDALRasterBandH band);

}  // namespace cagtp::data::detail
