#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/profiler/analysis/scope.hpp"

namespace cagtp::trace {

/// A stretch between a GPU's first kernel or copy and its last, in which it ran neither.
struct DeviceGap {
  Range range;
  Span previous;  // its end begins the gap
  Span next;
  /// The part that had passed when the call for `next` began. Nothing if no call is recorded.
  std::optional<Time> before_call;
};

struct LongestGaps {
  std::vector<DeviceGap> longest;  // the longest first
  std::uint64_t count = 0;         // these two are of all gaps
  Time total = 0;
};

/// Each GPU is judged by itself. With a range, only the gaps that reach into it count, but whole.
LongestGaps longest_gaps(const RunIndex& run, std::optional<Range> range, std::size_t most);

}  // namespace cagtp::trace
