#pragma once

#include "engine/data/detail/gdal.hpp"
#include "engine/data/scene.hpp"

/// Where a raster lies on the ground, into and out of GDAL.
namespace cagtp::data::detail {

Georeference georeference_of(GDALDatasetH dataset);

void write_georeference(GDALDatasetH dataset, const Georeference& georeference);

/// What of `georeference` the dataset lacks or has otherwise, in words; empty if it has it all.
std::string georeference_lost(GDALDatasetH dataset, const Georeference& georeference);

}  // namespace cagtp::data::detail
