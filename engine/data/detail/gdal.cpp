#include "engine/data/detail/gdal.hpp"

#include <cpl_conv.h>
#include <fmt/core.h>

#include "engine/base/shared_library.hpp"

namespace cagtp::data::detail {
namespace {

using Library = cagtp::detail::SharedLibrary<InputError>;

Library load() {
  Library library{"GDAL", CAGTP_GDAL_LIBRARY,
                  "ENVI, GeoTIFF and other rasters need it. Install it, or use a MATLAB (.mat) or "
                  "NumPy (.npy) file."};
  // Formats that can name another dataset, such as VRT and WMS, could name one on the network.
  for (const char* driver :
       {"GTiff", "HFA", "PNG", "JPEG", "JP2OpenJPEG", "GIF", "BMP", "PNM", "AAIGrid", "netCDF",
        "HDF5", "HDF5Image", "HDF4", "HDF4Image", "LAN", "ENVI", "EHdr"}) {
    if (auto* add = library.try_find<void()>((std::string{"GDALRegister_"} + driver).c_str())) {
      add();
    }
  }
  auto* set = library.find<decltype(CPLSetConfigOption)>("CPLSetConfigOption");
  set("CPL_VSIL_CURL_ALLOWED_FILENAME", "none");
  // `open_raster` compares a raw file's size exactly, and names both sizes.
  set("RAW_CHECK_FILE_SIZE", "NO");
  set("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES");
  set("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  return library;
}

}  // namespace

void* gdal_symbol(const char* name) {
  static const Library library = load();
  return library.find<void>(name);
}

GdalMessages::GdalMessages() {
  const auto keep = [](CPLErr level, CPLErrorNum /*number*/, const char* message) {
    const auto& kept = *static_cast<const GdalMessages*>(GDAL(CPLGetErrorHandlerUserData)());
    const std::string_view text = message;
    // What Erdas Imagine's driver and libtiff say.
    kept.met_the_end_ |= text.starts_with("VSIFReadL(") ||
                         text.find("IO error during reading") != std::string_view::npos;
    std::string& failure = kept.failure_;
    if (level >= CE_Failure && failure.empty()) {
      failure = message;
      failure.erase(failure.find_last_not_of(". \n") + 1);
    }
  };
  GDAL(CPLPushErrorHandlerEx)(keep, this);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library already.
GdalMessages::~GdalMessages() { GDAL(CPLPopErrorHandler)(); }

void CloseDataset::operator()(GDALDatasetH dataset) const { GDAL(GDALClose)(dataset); }

}  // namespace cagtp::data::detail
