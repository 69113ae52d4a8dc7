#pragma once

#include <string_view>
#include <vector>

#include "engine/profiler/detail/operators.hpp"

/// Arrows between spans, other than from a call to its work. A flow has a label, "fwdbwd#12", that
/// the span at each of its ends lists in an argument. So it goes wherever arguments go.
namespace cagtp::trace {

inline constexpr std::string_view flow_out_argument = "flow out";
inline constexpr std::string_view flow_in_argument = "flow in";
inline constexpr char flow_separator = ' ';

/// The labels of the flows that leave a span, or that reach it.
inline std::vector<std::string_view> flows_of(const Arguments& arguments, bool leaving) {
  std::vector<std::string_view> labels;
  std::string_view rest =
      detail::text_argument(arguments, leaving ? flow_out_argument : flow_in_argument);
  while (!rest.empty()) {
    labels.push_back(rest.substr(0, rest.find(flow_separator)));
    rest.remove_prefix(std::min(labels.back().size() + 1, rest.size()));
  }
  return labels;
}

}  // namespace cagtp::trace
