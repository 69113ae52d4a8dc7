#include "engine/data/file_kind.hpp"

#include <algorithm>
#include <array>

#include <zlib.h>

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
  if (ending == ".csv" || ending == ".tsv" || ending == ".txt") {
    return detail::lowercase(first_bytes(path)).find("%matrixmarket") == std::string::npos
               ? FileKind::table
               : FileKind::matrix;
  }
  if (is_scene_format(path)) {
    return FileKind::scene;
  }
  const std::string bytes = first_bytes(path);
  if (bytes.find('\0') != std::string::npos) {
    return FileKind::scene;
  }
  return detail::lowercase(bytes).find("%matrixmarket") == std::string::npos ? FileKind::table
                                                                             : FileKind::matrix;
}

std::vector<std::size_t> npy_shape(const fs::path& path) {
  return detail::lowercase_extension(path) == ".npy" ? detail::NpyFile(path).shape
                                                     : std::vector<std::size_t>{};
}

}  // namespace cagtp::data
