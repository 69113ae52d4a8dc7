#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "engine/trace/protocol/requests.hpp"

/// What the Scene workspace and the experiments that make maps agree on.
namespace cagtp::trace {

/// The metric by which a run is named.
inline constexpr auto accuracy_metric = "accuracy";
/// The parameter, if there is one, whose value is the kind of model.
inline constexpr auto model_parameter = "model";
/// The title of the narrow table that is shown beside the map.
inline constexpr auto class_table_title = "F1 and area";

/// A draft maps every nth row and column of its region, from the first.
inline std::uint32_t draft_step(const Region& region, Request::Verb verb) {
  const double most_pixels = verb == Request::Verb::draft ? 65'536 : 1'048'576;
  const double pixels = static_cast<double>(region.rows) * region.columns;
  return std::max(1U, static_cast<std::uint32_t>(std::ceil(std::sqrt(pixels / most_pixels))));
}

}  // namespace cagtp::trace
