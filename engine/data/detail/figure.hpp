#pragma once

#include <cstdint>
#include <string>

#include "engine/data/scene.hpp"

namespace cagtp::data::detail {

enum class FigureFormat : std::uint8_t { pdf, svg, png };

/// The map in a frame of coordinates, with a scale bar and a legend. Each of its classes must have
/// a name and a colour.
std::string encode_figure(const GroundTruth& map, const Georeference& georeference,
                          FigureFormat format);

}  // namespace cagtp::data::detail
