#include "engine/data/detail/gdal.hpp"

#include <filesystem>

#include <cpl_conv.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include "engine/trace/errors.hpp"

namespace cagtp::data::detail {
namespace {

void* load() {
  const std::filesystem::path path = CAGTP_GDAL_LIBRARY;
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  library = library != nullptr ? library : dlopen(path.filename().c_str(), RTLD_LAZY);
  if (library == nullptr) {
    throw InputError{fmt::format(
        "ENVI, GeoTIFF and other rasters need GDAL, which cannot be loaded: {}. Install it, or use "
        "a MATLAB (.mat) or NumPy (.npy) file.",
        dlerror())};
  }
  // Formats that can name another dataset, such as VRT and WMS, could name one on the network.
  for (const char* driver :
       {"GTiff", "HFA", "PNG", "JPEG", "JP2OpenJPEG", "GIF", "BMP", "PNM", "AAIGrid", "netCDF",
        "HDF5", "HDF5Image", "HDF4", "HDF4Image", "LAN", "ENVI", "EHdr"}) {
    if (void* add = dlsym(library, (std::string{"GDALRegister_"} + driver).c_str())) {
      reinterpret_cast<void (*)()>(add)();
    }
  }
  const auto set =
      reinterpret_cast<decltype(&CPLSetConfigOption)>(dlsym(library, "CPLSetConfigOption"));
  set("CPL_VSIL_CURL_ALLOWED_FILENAME", "none");
  // `open_raster` compares a raw file's size exactly, and names both sizes.
  set("RAW_CHECK_FILE_SIZE", "NO");
  set("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES");
  set("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  return library;
}

}  // namespace

void* gdal_symbol(const char* name) {
  static void* const library = load();
  if (void* symbol = dlsym(library, name)) {
    return symbol;
  }
  throw InputError{fmt::format("This GDAL lacks {}. Install version 3 or later.", name)};
}

GdalMessages::GdalMessages() {
  const auto keep = [](CPLErr level, CPLErrorNum /*number*/, const char* message) {
    std::string& failure = *static_cast<std::string*>(GDAL(CPLGetErrorHandlerUserData)());
    if (level >= CE_Failure && failure.empty()) {
      failure = message;
      failure.erase(failure.find_last_not_of(". \n") + 1);
    }
  };
  GDAL(CPLPushErrorHandlerEx)(keep, &failure_);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library already.
GdalMessages::~GdalMessages() { GDAL(CPLPopErrorHandler)(); }

void CloseDataset::operator()(GDALDatasetH dataset) const { GDAL(GDALClose)(dataset); }

}  // namespace cagtp::data::detail
