#pragma once

#include <string>

#include "engine/data/scene.hpp"

namespace cagtp::data::detail {

/// The map beside its legend. Each of its classes must have a name and a colour.
std::string encode_png(const GroundTruth& map);

/// Cairo draws only UTF-8, so a name in another encoding gets question marks.
std::string drawable(std::string text);

}  // namespace cagtp::data::detail
