#pragma once

#include <optional>
#include <string_view>

#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// A decimal number of units of 10^`digits` ns, such as "1.5e3", to the nearest nanosecond however
/// large it is. Nothing if it is no number, or lies beyond 2^62 ns (146 years).
std::optional<Time> decimal_time(std::string_view text, int digits);

/// A time as people type it: "1.5ms", "20 us", "3s". Throws InputError if it has no unit.
Time parse_time(std::string_view text);

}  // namespace cagtp::trace
