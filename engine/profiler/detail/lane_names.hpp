#pragma once

#include <cstdint>
#include <string>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

inline std::string kind_name(const RunBegin& run, std::size_t kind) {
  return kind < run.kinds.size() ? run.kinds[kind] : "kind " + std::to_string(kind);
}

/// "API calls · thread 7". A `label` stands in place of "thread 7".
inline std::string lane_name(Span::Category category, std::uint32_t lane,
                             const std::string& label = {}) {
  const auto place = [&](const char* noun) {
    return label.empty() ? noun + std::to_string(lane) : label;
  };
  switch (category) {
    case Span::Category::host:
      return place("Host thread ");
    case Span::Category::api:
      return "API calls · " + place("thread ");
    case Span::Category::kernel:
      return "Kernels · " + place("stream ");
    case Span::Category::copy:
      return "Copies · " + place("stream ");
    case Span::Category::range:
      return "Ranges · " + place("thread ");
    case Span::Category::mark:
      return "Marks · " + place("SM ");
    case Span::Category::stage:
      break;
  }
  return place("Stage ");
}

}  // namespace cagtp::trace::detail
