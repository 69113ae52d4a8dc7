#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "engine/data/detail/input_file.hpp"

/// Libraries read a cut file as if it went on with zeros, or fail without saying why. These throw
/// an InputError that names both sizes.
namespace cagtp::data::detail {

void check_reaches(const std::filesystem::path& path, const InputFile& file, std::uint64_t end);

/// If it is HDF5, which netCDF 4 and MATLAB 7.3 are too.
void check_hdf5_whole(const std::filesystem::path& path, InputFile& file);

/// If it is netCDF in one of the classic formats.
void check_netcdf_whole(const std::filesystem::path& path, InputFile& file);

/// A few bytes of any compressed format can claim terabytes.
void check_could_hold(const std::filesystem::path& path, std::span<const std::size_t> shape,
                      std::size_t value_bytes);

}  // namespace cagtp::data::detail
