#include "engine/base/errors.hpp"
#include "engine/data/detail/ground.hpp"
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

std::vector<std::filesystem::path> raster_files(const std::filesystem::path& /*data*/) {
  throw InputError{missing};
}

std::vector<std::string> encode_geotiff(const GroundTruth& /*map*/,
                                        const Georeference& /*georeference*/) {
  throw InputError{missing};
}

std::vector<std::string> encode_envi(const GroundTruth& /*map*/,
                                     const Georeference& /*georeference*/) {
  throw InputError{missing};
}

std::vector<std::string> encode_confidence(const GroundTruth& /*map*/,
                                           std::span<const std::uint8_t> /*confidence*/,
                                           const Georeference& /*georeference*/) {
  throw InputError{missing};
}

std::string encode_geopackage(const GroundTruth& /*map*/, std::span<const std::uint8_t> /*uses*/,
                              const Georeference& /*georeference*/) {
  throw InputError{missing};
}

std::vector<std::uint16_t> warp_labels(LabelRaster& /*labels*/, const Grid& /*scene*/) {
  throw InputError{missing};
}

LabelMap rasterize_labels(const std::filesystem::path& path, const Grid& /*scene*/,
                          const LabelChoice& /*choice*/) {
  refuse(path, std::string{"cannot be read. "} + missing);
}

void refuse_elsewhere(const std::filesystem::path& /*path*/, const Grid& /*extent*/,
                      const Grid& /*scene*/) {
  throw InputError{missing};
}

}  // namespace cagtp::data::detail

namespace cagtp::data {

Placement::Placement(const Grid& /*first*/, const Grid& /*second*/) { detail::require_gdal(); }

Points Placement::moved(Points /*points*/, bool /*backwards*/) const {
  throw InputError{detail::missing};
}

}  // namespace cagtp::data
