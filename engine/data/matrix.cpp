#include "engine/data/matrix.hpp"

#include <algorithm>
#include <new>

#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/matrix_market.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/scene.hpp"

namespace cagtp::data {

Matrix read_matrix(const std::filesystem::path& path) {
  if (detail::is_matlab(path)) {
    const detail::InputFile readable(path);
    detail::refuse(path,
                   "is a MATLAB file, from which only scenes are read. Save the matrix as "
                   "Matrix Market (.mtx) or NumPy (.npy).");
  }
  try {
    Matrix matrix = detail::lowercase_extension(path) == ".npy" ? detail::read_npy_matrix(path)
                                                                : detail::read_matrix_market(path);
    matrix.name = path.filename();
    return matrix;
  } catch (const std::bad_alloc&) {
    detail::refuse(path, "does not fit in memory. Use a smaller matrix.");
  }
}

bool is_symmetric(const Matrix& matrix) {
  if (matrix.rows != matrix.columns) {
    return false;
  }
  const auto value_at = [&](std::size_t row, std::size_t column) {
    const auto first = matrix.column_of.begin();
    const auto end = first + matrix.row_starts[row + 1];
    const auto found = std::lower_bound(first + matrix.row_starts[row], end, column);
    return found != end && *found == column ? matrix.values[static_cast<std::size_t>(found - first)]
                                            : 0;
  };
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; ++at) {
      if (const std::size_t column = matrix.column_of[at];
          column != row && matrix.values[at] != value_at(column, row)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace cagtp::data
