#include "engine/data/class_layers.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <memory>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <zstd.h>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"
#include "engine/data/detail/input_file.hpp"

namespace cagtp::data {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr auto layers_format = "cagtp-map";
constexpr int layers_version = 1;

template <class Value>
void write_plane(OutputFile& file, const std::vector<Value>& plane) {
  if (plane.empty()) {
    return;
  }
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context{ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t bytes = plane.size() * sizeof(Value);
  const std::size_t most = ZSTD_compressBound(bytes);
  const auto frame = std::make_unique_for_overwrite<char[]>(most);
  const std::size_t size = ZSTD_compress2(context.get(), frame.get(), most, plane.data(), bytes);
  if (ZSTD_isError(size) != 0) {
    throw Error{fmt::format("A map cannot be compressed: {}.", ZSTD_getErrorName(size))};
  }
  file.write({frame.get(), size});
}

/// Takes one frame off `rest`. False if it is not a whole plane.
template <class Value>
bool read_plane(std::string_view& rest, std::size_t pixels, std::vector<Value>& plane) {
  const std::size_t size = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
  if (ZSTD_isError(size) != 0) {
    return false;
  }
  plane.resize(pixels);
  const std::size_t bytes = pixels * sizeof(Value);
  const bool whole = ZSTD_decompress(plane.data(), bytes, rest.data(), size) == bytes;
  rest.remove_prefix(size);
  return whole;
}

}  // namespace

bool named_as_layers(const std::filesystem::path& path) {
  return detail::lowercase_extension(path) == layers_ending;
}

void write_class_layers(const std::filesystem::path& path, const ClassLayers& layers) {
  const GroundTruth& map = layers.map;
  std::map<std::uint16_t, nlohmann::json> described;
  for (const auto& [id, name] : map.names) {
    described[id]["name"] = name;
  }
  for (const auto& [id, color] : map.colors) {
    described[id]["color"] = color;
  }
  auto classes = nlohmann::json::array();
  for (auto& [id, entry] : described) {
    entry["id"] = id;
    classes.push_back(entry);
  }
  const nlohmann::ordered_json header{{"format", layers_format},
                                      {"version", layers_version},
                                      {"rows", map.rows},
                                      {"columns", map.columns},
                                      {"classes", classes},
                                      {"classes_by_name", layers.by_name},
                                      {"uses", !layers.uses.empty()},
                                      {"confidence", !layers.confidence.empty()}};
  OutputFile file{path};
  file.write(header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  write_plane(file, map.classes);
  write_plane(file, layers.uses);
  write_plane(file, layers.confidence);
  file.commit();
}

ClassLayers read_class_layers(const std::filesystem::path& path, const Scene& scene) {
  const detail::InputFile readable(path);
  const std::string bytes =
      (std::ostringstream{} << std::ifstream{path, std::ios::binary}.rdbuf()).str();
  const std::size_t line = std::min(bytes.find('\n'), bytes.size());
  std::string_view rest = std::string_view{bytes}.substr(std::min(line + 1, bytes.size()));
  ClassLayers layers{{scene.rows, scene.columns}};
  bool whole = false;
  try {
    const auto header = nlohmann::json::parse(std::string_view{bytes}.substr(0, line));
    if (header.at("format") != layers_format || header.at("version") != layers_version) {
      detail::refuse(path, "is of a later version of CAGTP, or of another program. Upgrade CAGTP.");
    }
    if (header.at("rows") != scene.rows || header.at("columns") != scene.columns) {
      detail::refuse(path, fmt::format("is {} × {}, but {} is {} × {}. Choose its own scene.",
                                       header.at("rows").get<std::size_t>(),
                                       header.at("columns").get<std::size_t>(), scene.name,
                                       scene.rows, scene.columns));
    }
    for (const nlohmann::json& entry : header.at("classes")) {
      const auto id = entry.at("id").get<std::uint16_t>();
      if (entry.contains("name")) {
        layers.map.names[id] = entry.at("name").get<std::string>();
      }
      if (entry.contains("color")) {
        layers.map.colors[id] = entry.at("color").get<std::uint32_t>() & 0xffffffU;
      }
    }
    layers.by_name = header.at("classes_by_name").get<bool>();
    whole = read_plane(rest, scene.pixels(), layers.map.classes) &&
            (!header.at("uses").get<bool>() || read_plane(rest, scene.pixels(), layers.uses)) &&
            (!header.at("confidence").get<bool>() ||
             read_plane(rest, scene.pixels(), layers.confidence)) &&
            std::ranges::all_of(layers.uses, [](std::uint8_t use) { return use <= 2; });
  } catch (const nlohmann::json::exception&) {
    whole = false;
  }
  if (!whole) {
    detail::refuse(path, "is damaged or cut short. Copy it again.");
  }
  return layers;
}

}  // namespace cagtp::data
