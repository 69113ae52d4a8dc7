#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "engine/data/detail/array.hpp"
#include "engine/data/detail/attributes.hpp"

/// Where an ENVI header is unclear about its data, GDAL assumes a layout and reads wrong values.
namespace cagtp::data::detail {

/// The header's keys. Throws InputError if one that describes the layout has two values.
Attributes envi_keys(const std::filesystem::path& header);

struct EnviScene {
  std::filesystem::path header;
  std::filesystem::path data;
  std::array<std::size_t, 3> shape{};  // rows, columns, bands
  Element element = Element::u8;
};

/// Throws InputError unless the header describes the data, all of it and in one way. Returns the
/// lines that the header lacks and the data settles.
std::string settle_layout(const EnviScene& scene, const Attributes& keys);

}  // namespace cagtp::data::detail
