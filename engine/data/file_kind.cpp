#include "engine/data/file_kind.hpp"

#include <algorithm>
#include <array>

#include <zlib.h>

#include "engine/base/errors.hpp"
#include "engine/base/text.hpp"
#include "engine/data/detail/enmap.hpp"
#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/foreign.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/npy.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;

/// Unpacked, if the file is gzipped.
std::string first_bytes(const fs::path& path) {
  std::array<char, 4096> bytes{};
  gzFile file = gzopen(path.c_str(), "rb");
  const int count = gzread(file, bytes.data(), bytes.size());
  gzclose(file);
  return {bytes.data(), static_cast<std::size_t>(std::max(count, 0))};
}

/// What a name says by itself. Many kinds of text are called .txt, so a table's is only likely.
DatasetKind kind_by_ending(const fs::path& path) {
  const bool packed = detail::lowercase_extension(path) == ".gz";
  const std::string ending = detail::lowercase_extension(packed ? path.stem() : path);
  const auto among = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::count(endings, ending) != 0;
  };
  if (among({".mtx", ".mm"})) {
    return DatasetKind::matrix;
  }
  if (!packed && among({".mat", ".npy", ".hdr", ".img", ".bsq", ".bil", ".bip", ".tif", ".tiff",
                        ".png", ".asc", ".pgm", ".ppm"})) {
    return DatasetKind::scene;
  }
  return among({".csv", ".tsv", ".txt", ".libsvm", ".svm", ".scale", ".t"}) ? DatasetKind::table
                                                                            : DatasetKind::none;
}

}  // namespace

DatasetKind kind_of(const fs::path& path) {
  const detail::InputFile readable(path);
  const DatasetKind named = kind_by_ending(path);
  if (named == DatasetKind::matrix || named == DatasetKind::scene) {
    return named;
  }
  const std::string bytes = first_bytes(path);
  if (detail::header_of(path) || detail::enmap_image_of(path) ||
      (named != DatasetKind::table && bytes.find('\0') != std::string::npos &&
       detail::foreign_format(bytes).empty())) {
    return DatasetKind::scene;
  }
  return lowercase(bytes).find("%matrixmarket") == std::string::npos ? DatasetKind::table
                                                                     : DatasetKind::matrix;
}

DatasetKind expected_kind(const fs::path& path, DatasetKind wanted) {
  if (const std::string ending = detail::lowercase_extension(path);
      ending == ".npy" || (ending == ".mat" && wanted == DatasetKind::table)) {
    return wanted;
  }
  try {
    return kind_of(path);
  } catch (const InputError&) {
    const DatasetKind named = kind_by_ending(path);
    return named == DatasetKind::none ? wanted : named;
  }
}

std::vector<std::size_t> array_shape(const fs::path& path, const std::string& variable) {
  const std::string ending = detail::lowercase_extension(path);
  if (ending == ".mat") {
    return detail::mat_shape(path, variable);
  }
  return ending == ".npy" ? detail::NpyFile(path).shape : std::vector<std::size_t>{};
}

bool holds_a_column(const fs::path& path, std::size_t rows) {
  if (detail::is_matlab(path)) {
    return detail::has_mat_column(path, rows);
  }
  const auto shape = array_shape(path);
  return shape.size() == 1 || (shape.size() == 2 && shape[1] == 1) ||
         kind_of(path) == DatasetKind::table;
}

}  // namespace cagtp::data
