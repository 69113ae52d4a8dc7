#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <tuple>

#include "engine/trace/events.hpp"

/// What tells the lanes, the counters and the launches of a run apart.
namespace cagtp::trace {

/// The spans of one category on a thread, stream, SM or stage of one process.
struct TrackKey {
  Span::Category category = Span::Category::host;
  std::uint8_t device = 0;
  std::uint32_t lane = 0;
  std::uint16_t process = 0;

  bool operator==(const TrackKey&) const = default;
  /// Within a category, the lanes of a process lie together.
  std::strong_ordering operator<=>(const TrackKey& other) const {
    return std::tie(category, process, device, lane) <=>
           std::tie(other.category, other.process, other.device, other.lane);
  }
};

inline TrackKey track_key(const Span& span) {
  return {span.category, span.device, span.lane, span.process};
}

inline TrackKey track_key(const LaneName& lane) {
  return {lane.category, lane.device, lane.lane, lane.process};
}

struct CounterKey {
  std::string name;
  std::string unit;
  std::int16_t device = -1;
  std::uint16_t process = 0;
  auto operator<=>(const CounterKey&) const = default;

  /// An event of this counter, with no samples yet.
  [[nodiscard]] Counter event() const {
    return {.name = name, .unit = unit, .device = device, .process = process};
  }
};

inline CounterKey counter_key(const Counter& counter) {
  return {counter.name, counter.unit, counter.device, counter.process};
}

/// The hardware's counters are rates of a device, where others are amounts.
inline bool is_activity(const CounterKey& key) {
  return key.device >= 0 && (key.unit == "%" || key.unit == "B/s");
}

/// Equal for an API call and the work that it launched; 0 for a span with no correlation id.
inline std::uint64_t launch_key(const Span& span) {
  return span.correlation == 0 ? 0 : std::uint64_t{span.process} << 32U | span.correlation;
}

}  // namespace cagtp::trace
