#pragma once

#include <compare>
#include <cstdint>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// What one SM of a GPU holds. All zeros where that is unknown.
struct SmLimits {
  std::int64_t capability = 0;  // 86 for 8.6
  std::int64_t warps = 0;
  std::int64_t blocks = 0;
  std::int64_t shared_memory = 0;
};

/// What each block of a kernel takes of an SM.
struct BlockNeeds {
  static constexpr std::int64_t most_threads = 1024;

  std::int64_t threads = 0;
  std::int64_t registers = 0;  // per thread
  std::int64_t shared_memory = 0;
  auto operator<=>(const BlockNeeds&) const = default;
};

/// A kernel's arguments about the occupancy that it allows. None if a figure is unknown, or if the
/// block could not run.
Arguments occupancy_arguments(const BlockNeeds& needs, const SmLimits& sm);

}  // namespace cagtp::trace
