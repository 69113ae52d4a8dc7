#pragma once

#include <cstdint>
#include <string>

#include "engine/trace/categories.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

inline std::string kind_name(const RunBegin& run, std::size_t kind) {
  return kind < run.kinds.size() ? run.kinds[kind] : "kind " + std::to_string(kind);
}

/// "API calls · thread 7". A `label` stands in place of "thread 7".
inline std::string lane_name(Span::Category category, std::uint32_t lane,
                             const std::string& label = {}) {
  const CategoryInfo& info = info_of(category);
  return info.track + (label.empty() ? info.place + std::to_string(lane) : label);
}

}  // namespace cagtp::trace::detail
