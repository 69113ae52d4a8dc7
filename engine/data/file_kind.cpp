#include "engine/data/file_kind.hpp"

#include <algorithm>
#include <array>

#include <zlib.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/input_file.hpp"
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

}  // namespace

FileKind kind_of(const fs::path& path) {
  const detail::InputFile readable(path);
  const std::string ending = detail::lowercase_extension(path);
  if (named_as_matrix(path)) {
    return FileKind::matrix;
  }
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::count(endings, ending) != 0;
  };
  if (ends_in({".mat", ".npy", ".tif", ".tiff", ".png", ".img", ".asc", ".pgm", ".ppm"}) ||
      detail::header_of(path)) {
    return FileKind::scene;
  }
  const std::string bytes = first_bytes(path);
  if (bytes.find('\0') != std::string::npos && !ends_in({".csv", ".tsv", ".txt"})) {
    return FileKind::scene;
  }
  return lowercase(bytes).find("%matrixmarket") == std::string::npos ? FileKind::table
                                                                     : FileKind::matrix;
}

std::vector<fs::path> files_read_for(const fs::path& path) {
  if (path.empty()) {
    return {};
  }
  const fs::path header = detail::header_of(path).value_or(path);
  const fs::path other = header != path ? header : detail::data_of(path).value_or(path);
  return other != path ? std::vector{path, other} : std::vector{path};
}

std::vector<std::size_t> npy_shape(const fs::path& path) {
  return detail::lowercase_extension(path) == ".npy" ? detail::NpyFile(path).shape
                                                     : std::vector<std::size_t>{};
}

}  // namespace cagtp::data
