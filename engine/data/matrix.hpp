#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace cagtp::data {

/// A real matrix in compressed sparse rows, with symmetry expanded, columns ascending in each row
/// and no entry twice. Explicit zeros are kept, so a dense file has every entry.
struct Matrix {
  std::string name;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<std::uint32_t> row_starts;  // rows + 1
  std::vector<std::uint32_t> column_of;
  std::vector<double> values;

  [[nodiscard]] std::size_t entries() const { return values.size(); }
};

/// Reads Matrix Market (also gzipped) or a .npy array of two dimensions. NaN and infinity are kept.
/// Throws InputError, naming the file and the cause.
Matrix read_matrix(const std::filesystem::path& path);

/// Whether the matrix is square and equal to its transpose, to the last bit of every value.
bool is_symmetric(const Matrix& matrix);

}  // namespace cagtp::data
