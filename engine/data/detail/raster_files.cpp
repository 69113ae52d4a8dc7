#include <array>

#include <cpl_string.h>

#include "engine/data/detail/gdal.hpp"
#include "engine/data/detail/raster.hpp"

namespace cagtp::data::detail {

std::vector<std::filesystem::path> raster_files(const std::filesystem::path& data) {
  const GdalMessages quiet;
  const std::filesystem::path name = std::filesystem::absolute(data);
  // These hold all that they have, and are slow to open.
  constexpr std::array<const char*, 4> containers{"netCDF", "HDF5", "HDF4"};
  if (GDAL(GDALIdentifyDriverEx)(name.c_str(), GDAL_OF_RASTER, containers.data(), nullptr) !=
      nullptr) {
    return {};
  }
  const GdalDataset dataset{
      GDAL(GDALOpenEx)(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr)};
  if (!dataset) {
    return {};
  }
  const std::unique_ptr<char*, void (*)(char**)> list{GDAL(GDALGetFileList)(dataset.get()),
                                                      GDAL(CSLDestroy)};
  std::vector<std::filesystem::path> files;
  for (char** each = list.get(); each != nullptr && *each != nullptr; ++each) {
    files.emplace_back(*each);
  }
  return files;
}

}  // namespace cagtp::data::detail
