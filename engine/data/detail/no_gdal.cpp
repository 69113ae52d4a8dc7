#include "engine/base/errors.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster.hpp"

namespace cagtp::data::detail {
namespace {

constexpr auto missing =
    "ENVI, GeoTIFF and other rasters need GDAL, which this build lacks. Use a MATLAB (.mat) or "
    "NumPy (.npy) file, or install libgdal-dev and build with -DCAGTP_GDAL=ON.";

}  // namespace

void require_gdal() { throw InputError{missing}; }

Scene open_raster(const std::filesystem::path& path, const std::string& /*variable*/,
                  GroundTruth* /*legend*/, const std::string& /*axes*/) {
  refuse(path, std::string{"cannot be read. "} + missing);
}

std::vector<std::string> encode_geotiff(const GroundTruth& /*map*/,
                                        const Georeference& /*georeference*/) {
  throw InputError{missing};
}

std::vector<std::string> encode_envi(const GroundTruth& /*map*/,
                                     const Georeference& /*georeference*/) {
  throw InputError{missing};
}

}  // namespace cagtp::data::detail
