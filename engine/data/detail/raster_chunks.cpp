#include "engine/data/detail/raster_chunks.hpp"

#include <algorithm>
#include <array>

#include <hdf5.h>

namespace cagtp::data::detail {

std::optional<std::vector<std::size_t>> hdf5_chunk(const std::filesystem::path& path,
                                                   const std::string& array) {
  silence_hdf5();
  // Each call fails harmlessly on what the one before failed to give.
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(file, array.c_str(), H5P_DEFAULT);
  const hid_t layout = H5Dget_create_plist(dataset);
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  const int count = std::max(H5Pget_chunk(layout, H5S_MAX_RANK, sides.data()), 0);
  H5Pclose(layout);
  H5Dclose(dataset);
  H5Fclose(file);
  if (layout < 0) {
    return std::nullopt;
  }
  return std::vector<std::size_t>(sides.begin(), sides.begin() + count);
}

void silence_hdf5() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

}  // namespace cagtp::data::detail
