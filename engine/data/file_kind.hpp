#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace cagtp::data {

enum class FileKind : std::uint8_t { scene, matrix, table };

/// What a file holds, by its name's ending, or else by an ENVI header beside it, or else by its
/// first bytes. A .npy file counts as a scene. Throws InputError if it cannot be read.
FileKind kind_of(const std::filesystem::path& path);

/// The file, and the header or data file that is read with it.
std::vector<std::filesystem::path> files_read_for(const std::filesystem::path& path);

/// The shape of a .npy file's array; empty for any other name. Throws InputError.
std::vector<std::size_t> npy_shape(const std::filesystem::path& path);

}  // namespace cagtp::data
