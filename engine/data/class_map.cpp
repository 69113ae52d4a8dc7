#include "engine/data/class_map.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"
#include "engine/data/class_layers.hpp"
#include "engine/data/detail/figure.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/detail/png_writer.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/placement.hpp"
#include "engine/data/saved_files.hpp"
#include "engine/trace/palette.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;

enum class Format : std::uint8_t { npy, csv, layers, pdf, svg, geotiff, envi, png };

std::optional<Format> find_format(const fs::path& path) {
  static const std::map<std::string, Format> formats{
      {".npy", Format::npy},      {".csv", Format::csv},          {".tif", Format::geotiff},
      {".tiff", Format::geotiff}, {".hdr", Format::envi},         {".img", Format::envi},
      {".dat", Format::envi},     {".png", Format::png},          {".pdf", Format::pdf},
      {".svg", Format::svg},      {layers_ending, Format::layers}};
  const auto found = formats.find(detail::lowercase_extension(path));
  return found != formats.end() ? std::optional{found->second} : std::nullopt;
}

Format format_of(const fs::path& path) {
  if (const auto format = find_format(path)) {
    return *format;
  }
  throw InputError(
      "Cannot write a class map to " + path.string() +
      ": the name's ending chooses the format. Use .tif, .hdr, .png, .pdf, .svg, .npy or .csv.");
}

std::string to_csv(const GroundTruth& map) {
  std::string text;
  for (std::size_t pixel = 0; pixel < map.classes.size(); ++pixel) {
    text += std::to_string(map.classes[pixel]);
    text += (pixel + 1) % map.columns == 0 ? '\n' : ',';
  }
  return text;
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
    default:
      break;
  }
  return {detail::encode_png(with_legend(map))};
}

/// `contents` are in the order of `class_map_files`.
void write_map_files(const fs::path& path, const std::vector<std::string>& contents) {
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
  if (const Format format = format_of(path); format == Format::layers) {
    write_class_layers(path, {with_legend(map)});
  } else if (format == Format::pdf || format == Format::svg) {
    write_figure(path, map, georeference);
  } else {
    write_map_files(path, encode(path, map, georeference));
  }
}

void write_figure(const fs::path& path, const GroundTruth& map, const Georeference& georeference) {
  const std::optional<Format> format = find_format(path);
  if (format != Format::pdf && format != Format::svg && format != Format::png) {
    throw InputError{path.string() + " was not written: end the name with .pdf, .svg or .png."};
  }
  using detail::FigureFormat;
  write_map_files(path, {detail::encode_figure(with_legend(map), georeference,
                                               format == Format::pdf   ? FigureFormat::pdf
                                               : format == Format::svg ? FigureFormat::svg
                                                                       : FigureFormat::png)});
}

void write_confidence(const fs::path& path, const GroundTruth& map,
                      std::span<const std::uint8_t> confidence, const Georeference& georeference) {
  if (find_format(path) != Format::geotiff) {
    throw InputError{path.string() + " was not written: end the name with .tif."};
  }
  write_map_files(path, detail::encode_confidence(map, confidence, georeference));
}

void write_polygons(const fs::path& path, const GroundTruth& map,
                    std::span<const std::uint8_t> uses, const Georeference& georeference) {
  if (georeference.transform.empty() || !Grid{{}, 1, 1, georeference}.on_the_ground()) {
    throw InputError{path.string() +
                     " was not written: polygons need a scene that lies on a map's grid. Save the "
                     "labels as .tif."};
  }
  write_map_files(path, {detail::encode_geopackage(with_legend(map), uses, georeference)});
}

void check_class_map_format(const fs::path& path, const Georeference& georeference) {
  if (const Format format = format_of(path); format == Format::geotiff || format == Format::envi) {
    encode(path, {2, 2, {1, 1, 1, 1}}, georeference);
  }
}

}  // namespace cagtp::data
