#pragma once

#include <filesystem>
#include <string>

#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"

namespace cagtp::data::detail {

Scene read_npy(const std::filesystem::path& path);
Matrix read_npy_matrix(const std::filesystem::path& path);

/// The bytes of a .npy file of uint16, rows × columns.
std::string to_npy(const GroundTruth& map);

}  // namespace cagtp::data::detail
