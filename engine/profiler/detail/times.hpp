#pragma once

#include <limits>

#include "engine/trace/records.hpp"

/// Arithmetic on times from a file, which may hold any value: it saturates.
namespace cagtp::trace::detail {

inline constexpr Time earliest = std::numeric_limits<Time>::min();
inline constexpr Time latest = std::numeric_limits<Time>::max();

inline Time plus(Time time, Time change) {
  Time sum = 0;
  return __builtin_add_overflow(time, change, &sum) ? (change > 0 ? latest : earliest) : sum;
}

/// Never negative.
inline Time elapsed(Time from, Time to) {
  Time length = 0;
  return to <= from ? 0 : __builtin_sub_overflow(to, from, &length) ? latest : length;
}

}  // namespace cagtp::trace::detail
