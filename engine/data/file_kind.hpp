#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "engine/trace/protocol/catalog.hpp"

namespace cagtp::data {

using trace::DatasetKind;

/// What a file holds, by its name's ending, or else by an ENVI header beside it, or else by its
/// first bytes. A .npy file counts as a scene. Throws InputError if it cannot be read.
DatasetKind kind_of(const std::filesystem::path& path);

/// The same for a file that has only been named: one that is not on this machine goes by its ending
/// alone. Where that does not tell, and for a .npy file, which may hold any kind, it is `wanted`.
DatasetKind expected_kind(const std::filesystem::path& path, DatasetKind wanted);

/// The shape of a .npy file's array; empty for any other name. Throws InputError.
std::vector<std::size_t> npy_shape(const std::filesystem::path& path);

}  // namespace cagtp::data
