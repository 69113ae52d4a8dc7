#pragma once

#include <cstdint>
#include <vector>

#include "engine/profiler/import/imported_run.hpp"

namespace cagtp::trace::detail {

/// Where one of Chrome's flows touches a track.
struct FlowPoint {
  enum class Role : std::uint8_t { start, step, end };
  Time time = 0;
  std::uint32_t flow = 0;  // equal for the points of one flow
  std::uint32_t name = 0;  // among the run's
  std::uint32_t track = 0;
  Role role = Role::start;
  bool binds_next = false;  // to the next span of the track, and not to the innermost around it
};

/// Gives the spans, whose lanes are tracks, the arguments of flows.hpp. A flow that repeats a
/// correlation is left out. Returns the number of points that touch no span.
std::uint64_t bind_flows(std::vector<FlowPoint> points, ImportedRun& run);

}  // namespace cagtp::trace::detail
