#pragma once

#include <filesystem>

#include "engine/data/matrix.hpp"

namespace cagtp::data::detail {

Matrix read_matrix_market(const std::filesystem::path& path);

}  // namespace cagtp::data::detail
