#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// What only HDF5's own library can do.
namespace cagtp::data::detail {

/// The sides of the chunks of an array, none if it is stored in one piece, or nothing if the file
/// does not tell.
std::optional<std::vector<std::size_t>> hdf5_chunk(const std::filesystem::path& path,
                                                   const std::string& array);

/// HDF5 would print its whole stack of calls with each failure. The setting is a thread's own.
void silence_hdf5();

}  // namespace cagtp::data::detail
