#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/data/detail/array.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"

namespace cagtp::data::detail {

/// A .npy file that holds as many values as its header describes. Every failure is an InputError.
class NpyFile {
 public:
  /// A complex element is two of `array.element`, which only a caller that `takes_complex` expects.
  explicit NpyFile(const std::filesystem::path& path, bool takes_complex = false);

  /// The bytes of some values, counted in their stored order.
  std::string read(std::uint64_t first, std::size_t count);

  [[nodiscard]] std::size_t element_size() const { return element_size_; }

  std::vector<std::size_t> shape;
  StoredArray array;  // of its first three sides, without the values

 private:
  std::filesystem::path path_;
  InputFile file_;
  std::uint64_t offset_ = 0;
  std::size_t element_size_ = 0;
};

Matrix read_npy_matrix(const std::filesystem::path& path);

/// What comes before the values. `shape` is a Python tuple.
std::string npy_header(std::string_view type, std::string_view shape);

/// The bytes of a .npy file of uint16, rows × columns.
std::string to_npy(const GroundTruth& map);

}  // namespace cagtp::data::detail
