#include "engine/data/detail/envi.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/enmap.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/lines.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {

namespace fs = std::filesystem;

std::string tidied(const fs::path& header) {
  constexpr std::size_t most_bytes = std::size_t{4} << 20;
  // GDAL's time grows with the square of the keys, and of the lines of a list.
  constexpr std::size_t most_lines = 32768;
  constexpr std::size_t most_keys = 2048;
  Lines lines(header);
  std::string text;
  for (std::size_t bytes = 0, keys = 0; const auto line = lines.next();) {
    bytes += line->size() + 1;
    keys += line->find('=') != std::string_view::npos ? 1 : 0;
    if (bytes > most_bytes || lines.number() > most_lines || keys > most_keys) {
      refuse(header,
             fmt::format(
                 "is past the limits for a header: {}, {} lines and {} keys. Check that it is one.",
                 units::bytes(most_bytes), units::count(most_lines), units::count(most_keys)));
    }
    const std::string kept = plain_spaces(trim(*line));
    if (text.empty()) {
      text = lowercase(kept) == "envi" ? "ENVI\n" : "";
    } else if (!kept.empty() && !kept.starts_with(';')) {
      text.append(kept) += '\n';
    }
  }
  return text;
}

std::optional<fs::path> header_of(const fs::path& path) {
  const std::string ending = lowercase_extension(path);
  if (ending == ".hdr") {
    return path;
  }
  if (const auto image = enmap_image_of(path)) {
    return header_of(*image);
  }
  // These describe themselves, and may lie beside the ENVI scene that they were made from.
  for (const char* whole :
       {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".nc", ".h5", ".mat", ".npy", ".csv",
        ".tsv", ".txt", ".mtx", ".xml", ".he5", ".hdf5", ".nc4"}) {
    if (ending == whole) {
      return std::nullopt;
    }
  }
  const auto appended = first_file(path, {".hdr"});
  return appended ? appended : first_file(fs::path{path}.replace_extension(), {".hdr"});
}

std::optional<fs::path> data_of(const fs::path& path) {
  if (lowercase_extension(path) != ".hdr") {
    return enmap_image_of(path).value_or(path);
  }
  return first_file(fs::path{path}.replace_extension(),
                    {"", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin", ".envi", ".cube",
                     ".hyspex", ".rfl", ".cls", ".flt", ".float"});
}

GdalName::GdalName(const fs::path& data, const std::optional<fs::path>& header,
                   const std::string& more)
    : path_(fs::absolute(data)) {
  const std::string text = header ? tidied(*header) + more : "";
  if (!header || text.empty()) {
    return;
  }
  const std::string stored = InputFile(*header).read(0, std::size_t{8} << 20);
  if (stored == text && header == header_of(data)) {
    return;
  }
  const fs::path& folder = temporary_.emplace("envi").path();
  std::ofstream(folder / "scene.hdr") << text;
  std::error_code ignored;
  fs::create_symlink(path_, folder / "scene", ignored);
  fs::create_symlink(fs::path{path_} += ".aux.xml", folder / "scene.aux.xml", ignored);
  path_ = folder / "scene";
}

}  // namespace cagtp::data::detail
