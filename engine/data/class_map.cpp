#include "engine/data/class_map.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/detail/png_writer.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/saved_files.hpp"
#include "engine/trace/palette.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;

enum class Format : std::uint8_t { npy, csv, geotiff, envi, png };

std::optional<Format> find_format(const fs::path& path) {
  static const std::map<std::string, Format> formats{
      {".npy", Format::npy},      {".csv", Format::csv},  {".tif", Format::geotiff},
      {".tiff", Format::geotiff}, {".hdr", Format::envi}, {".img", Format::envi},
      {".dat", Format::envi},     {".png", Format::png}};
  const auto found = formats.find(detail::lowercase_extension(path));
  return found != formats.end() ? std::optional{found->second} : std::nullopt;
}

Format format_of(const fs::path& path) {
  if (const auto format = find_format(path)) {
    return *format;
  }
  throw InputError("Cannot write a class map to " + path.string() +
                   ": the name's ending chooses the format. Use .tif, .hdr, .png, .npy or .csv.");
}

std::string to_csv(const GroundTruth& map) {
  std::string text;
  for (std::size_t pixel = 0; pixel < map.classes.size(); ++pixel) {
    text += std::to_string(map.classes[pixel]);
    text += (pixel + 1) % map.columns == 0 ? '\n' : ',';
  }
  return text;
}

/// With a name and a colour for each class that it shows or names, and for no other.
GroundTruth with_legend(GroundTruth map) {
  for (const std::uint16_t id : ids_in(map)) {
    map.names.try_emplace(id, fmt::format("Class {}", id));
  }
  map.names.erase(0);
  std::erase_if(map.colors, [&](const auto& entry) { return !map.names.contains(entry.first); });
  for (const auto& [id, name] : map.names) {
    map.colors.try_emplace(id, trace::class_color(id));
  }
  return map;
}

/// In the order of `class_map_files`.
std::vector<std::string> encode(const fs::path& path, const GroundTruth& map,
                                const Georeference& georeference) {
  switch (format_of(path)) {
    case Format::npy:
      return {detail::to_npy(map)};
    case Format::csv:
      return {to_csv(map)};
    case Format::geotiff:
      return detail::encode_geotiff(with_legend(map), georeference);
    case Format::envi:
      return detail::encode_envi(with_legend(map), georeference);
    case Format::png:
      break;
  }
  return {detail::encode_png(with_legend(map))};
}

}  // namespace

std::set<std::uint16_t> ids_in(const GroundTruth& map) {
  std::vector<bool> seen(UINT16_MAX + 1);
  std::set<std::uint16_t> ids;
  for (const std::uint16_t id : map.classes) {
    if (id != 0 && !seen[id]) {
      seen[id] = true;
      ids.insert(id);
    }
  }
  return ids;
}

bool named_as_picture(const fs::path& path) {
  return find_format(path).value_or(Format::npy) >= Format::geotiff;
}

std::vector<fs::path> class_map_files(const fs::path& path) {
  const auto format = find_format(path);
  if (format == Format::geotiff) {
    return {path, fs::path{path} += ".aux.xml"};
  }
  if (format != Format::envi) {
    return {path};
  }
  fs::path data = path;
  fs::path header = path;
  if (detail::lowercase_extension(path) != ".hdr") {
    header.replace_extension(".hdr");
  } else if (find_format(data.replace_extension()) != Format::envi) {
    // The header of map.img may be called map.img.hdr.
    data += ".img";
  }
  return {data, header, fs::path{data} += ".aux.xml"};
}

void write_class_map(const fs::path& path, const GroundTruth& map) {
  write_class_map(path, map, {});
}

void write_class_map(const fs::path& path, const GroundTruth& map,
                     const Georeference& georeference) {
  const std::vector<std::string> contents = encode(path, map, georeference);
  const std::vector<fs::path> names = class_map_files(path);
  std::vector<fs::path> stale = stale_sidecars(path);
  std::list<OutputFile> files;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i == 0 || !contents[i].empty()) {
      files.emplace_back(names[i]).write(contents[i]);
    } else {
      stale.push_back(names[i]);
    }
  }
  std::ranges::for_each(files, &OutputFile::commit);
  std::ranges::for_each(stale, remove_stale);
}

void check_class_map_format(const fs::path& path, const Georeference& georeference) {
  if (const Format format = format_of(path); format == Format::geotiff || format == Format::envi) {
    encode(path, {2, 2, {1, 1, 1, 1}}, georeference);
  }
}

}  // namespace cagtp::data
