#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "engine/profiler/index/run_index.hpp"

namespace cagtp::ui {

/// Something with a label in the timeline, in whichever runs are shown.
struct LaneKey {
  /// A `side` is all of the host's spans or all of the device's, where there is no room for more.
  enum class Type : std::uint8_t { counters, counter, category, track, unit, side };
  Type type = Type::counters;
  trace::TrackKey track;  // for a unit, `lane` is the SM
  std::string counter;
  auto operator<=>(const LaneKey&) const = default;
};

inline LaneKey unitKey(std::uint8_t device, std::uint16_t sm) {
  return {LaneKey::Type::unit, {.device = device, .lane = sm}};
}

enum class Coloring : std::uint8_t { kind, wait, duration };

/// What part of the shown runs the timeline looks at. It outlives passes, so a zoom does too.
struct Viewport {
  static constexpr double shortestSpan = 20;

  double from = 0;  // nanoseconds from each run's origin
  double span = 1e6;
  bool fitted = true;  // follows the runs' length until the user zooms or pans
  /// The times are then the first run's, and every other run is stretched to its length.
  bool ownAxes = false;

  double laneZoom = 1;             // at 1, every SM is in view
  double laneScroll = 0;           // the share of the lanes that lies above the view
  bool allOpen = false;            // for the tracks of a run that has no SMs to show
  std::map<LaneKey, bool> opened;  // by the user; the others are open if there is room
  std::set<LaneKey> pinned;
  Coloring coloring = Coloring::kind;

  [[nodiscard]] double to() const { return from + span; }

  /// Passes differ a little in length, and an axis that followed each would never stand still.
  void fit(double first, double last, bool growing) {
    const double needed = std::max(last - first, shortestSpan);
    if (last > to() || first < from || (!growing && needed < 0.7 * span)) {
      from = first;
      span = needed * (growing ? 1.4 : 1.04);
    }
  }

  /// `anchor`, from 0 to 1 across the view, stays in place.
  void zoom(double factor, double anchor, double longestSpan) {
    const double wanted =
        std::clamp(span / factor, shortestSpan, std::max({longestSpan, span, shortestSpan}));
    from += (span - wanted) * anchor;
    span = wanted;
    fitted = false;
  }

  /// Half a view of margin is left on either side of the runs.
  void pan(double views, double first, double last) {
    from = std::clamp(from + views * span, first - span / 2, std::max(first, last) - span / 2);
    fitted = false;
  }

  void zoomLanes(double wanted, double anchor) {
    const double held = laneScroll + anchor / laneZoom;
    laneZoom = std::max(wanted, 1.0);
    scrollLanesTo(held - anchor / laneZoom, laneZoom);
  }

  /// The lanes are `views` times as high as their place.
  void scrollLanesTo(double share, double views) {
    laneScroll = std::clamp(share, 0.0, 1 - 1 / std::max(views, 1.0));
  }
};

}  // namespace cagtp::ui
