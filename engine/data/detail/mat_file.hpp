#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/data/detail/array.hpp"

namespace cagtp::data::detail {

/// A numeric array, which may lie inside structures and cells.
struct MatVariable {
  std::string name;  // as MATLAB writes it: "cube", "hsi.Data" or "scenes{2}"
  std::vector<std::size_t> shape;
  Element element = Element::u8;
  bool complex = false;
  std::string root = {};                // the variable of the top level that holds it
  std::vector<std::size_t> route = {};  // from there, the number of each member on the way
};

/// A MATLAB file of version 5 to 7.3, checked to be whole. One is open at a time, since matio's
/// log and HDF5 are global. Every failure is an InputError.
class MatFile {
 public:
  explicit MatFile(const std::filesystem::path& path);
  ~MatFile();

  [[nodiscard]] const std::vector<MatVariable>& variables() const { return variables_; }

  /// The values of a real, numeric variable, in column-major order.
  std::shared_ptr<const void> read(const MatVariable& variable);

 private:
  struct Handle;
  std::unique_lock<std::mutex> lock_;
  std::filesystem::path path_;
  std::unique_ptr<Handle> handle_;
  std::vector<MatVariable> variables_;
};

}  // namespace cagtp::data::detail
