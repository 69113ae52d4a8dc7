#include <array>
#include <cstring>

#include <zstd.h>

#include "engine/base/errors.hpp"
#include "engine/data/detail/array.hpp"
#include "engine/data/scene.hpp"
#include "resources/indian_pines.hpp"

namespace cagtp::data {
namespace {

namespace indian_pines = resources::indian_pines;

struct Unpacked {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t bands = 0;
  std::vector<std::uint16_t> values;
};

/// Undoes resources/scenes/pack.py.
Unpacked unpack(std::string_view packed) {
  std::vector<std::uint8_t> bytes(ZSTD_getFrameContentSize(packed.data(), packed.size()));
  if (ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) != bytes.size()) {
    throw Error("The built-in scene is damaged. Build or install the program again.");
  }
  std::array<std::uint32_t, 3> shape{};
  std::memcpy(shape.data(), bytes.data(), sizeof shape);
  Unpacked result{shape[0], shape[1], shape[2]};
  std::vector<std::uint16_t>& values = result.values;
  values.resize(result.rows * result.columns * result.bands);

  const std::uint8_t* low = &bytes[sizeof shape];
  const std::uint8_t* high = low + values.size();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int zigzag = high[i] << 8 | low[i];
    const int a_pixel_earlier = i < result.bands ? 0 : values[i - result.bands];
    values[i] = static_cast<std::uint16_t>(a_pixel_earlier + (zigzag >> 1 ^ -(zigzag & 1)));
  }
  for (std::size_t i = 1; i < values.size(); ++i) {
    values[i] += values[i - 1];
  }
  return result;
}

}  // namespace

Scene sample_scene() {
  const auto [rows, columns, bands, values] = unpack(indian_pines::packed_scene());
  Scene scene = detail::to_scene({.values = values.data(),
                                  .element = detail::Element::u16,
                                  .shape = {rows, columns, bands},
                                  .strides = {columns * bands, bands, 1}});
  scene.name = indian_pines::name;
  scene.credit = indian_pines::credit;
  return scene;
}

GroundTruth sample_ground_truth() {
  Unpacked labels = unpack(indian_pines::packed_truth());
  GroundTruth truth{labels.rows, labels.columns, std::move(labels.values)};
  std::uint16_t id = 0;
  for (const char* name : indian_pines::class_names) {
    truth.names[++id] = name;
  }
  return truth;
}

}  // namespace cagtp::data
