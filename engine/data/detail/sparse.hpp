#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "engine/data/matrix.hpp"

/// Builds compressed sparse rows, and holds the limits on their size.
namespace cagtp::data::detail {

/// Both leave room in the signed 32-bit indices that cuSPARSE takes.
inline constexpr std::uint64_t max_matrix_side = std::uint64_t{1} << 27;
inline constexpr std::uint64_t max_matrix_entries = std::uint64_t{1} << 29;

/// Throws InputError unless the matrix has rows and columns, and is within the limits.
void check_matrix_size(const std::filesystem::path& path, std::uint64_t rows, std::uint64_t columns,
                       std::uint64_t entries);

struct Entry {
  std::uint32_t row;  // from 0
  std::uint32_t column;
  double value;
};

/// Entries may come in any order. Those of one place are summed, in the order given.
Matrix from_entries(std::size_t rows, std::size_t columns, std::vector<Entry> entries);

/// `values` are row by row.
Matrix from_dense(std::size_t rows, std::size_t columns, std::vector<double> values);

}  // namespace cagtp::data::detail
