#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "engine/profiler/index/search.hpp"

namespace cagtp::trace {

/// Counted from a run's origin.
struct Range {
  Time from = 0;
  Time to = 0;
  [[nodiscard]] Time length() const { return to - from; }
  bool operator==(const Range&) const = default;
};

/// The items that reach into the range, or all of them.
template <class Item>
std::span<const Item> within(const RunIndex& run, const Lane<Item>& lane,
                             std::optional<Range> range) {
  return range ? lane.overlapping(run.origin() + range->from + 1, run.origin() + range->to)
               : lane.items();
}

/// The part of a run that is asked about.
struct Scope {
  std::optional<Range> range;
  std::optional<std::pair<std::uint8_t, std::uint16_t>> unit;  // a device and one of its SMs
  bool operator==(const Scope&) const = default;
};

/// Where to look: a stretch of time, and perhaps one task or span in it.
struct Evidence {
  Range range;
  Item item;
};

}  // namespace cagtp::trace
