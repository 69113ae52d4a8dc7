#pragma once

#include <string>

#include "engine/data/scene.hpp"

namespace cagtp::data::detail {

/// The map beside its legend. Each of its classes must have a name and a colour.
std::string encode_png(const GroundTruth& map);

}  // namespace cagtp::data::detail
