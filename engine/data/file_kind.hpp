#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/trace/protocol/catalog.hpp"

namespace cagtp::data {

using trace::DatasetKind;

/// What a file holds, by its name's ending, or else by an ENVI header beside it, or else by its
/// first bytes. A .npy file counts as a scene. Throws InputError if it cannot be read.
DatasetKind kind_of(const std::filesystem::path& path);

/// The same for a file that has only been named: one that is not on this machine goes by its ending
/// alone. Where that does not tell, and for a .npy file, which may hold any kind, it is `wanted`.
/// A MATLAB file is a table if that is wanted.
DatasetKind expected_kind(const std::filesystem::path& path, DatasetKind wanted);

/// The shape of a .npy file's array, or of the one that a MATLAB file is read for; empty for any
/// other name. Throws InputError.
std::vector<std::size_t> array_shape(const std::filesystem::path& path,
                                     const std::string& variable = {});

/// Whether the file has labels for a table of that many rows, and not a map. Throws InputError.
bool holds_a_column(const std::filesystem::path& path, std::size_t rows);

}  // namespace cagtp::data
