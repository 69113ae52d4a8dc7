#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "engine/trace/sm_occupancy.hpp"

namespace cagtp::trace {

/// How a kernel was launched.
struct LaunchShape {
  std::array<std::uint32_t, 3> grid{1, 1, 1};
  std::array<std::uint32_t, 3> block{1, 1, 1};
  std::uint32_t registers = 0;      // per thread; 0 if this and the next are unknown
  std::uint32_t shared_memory = 0;  // static and dynamic bytes per block
  int device = 0;                   // the CUDA ordinal

  [[nodiscard]] std::uint64_t blocks() const { return std::uint64_t{grid[0]} * grid[1] * grid[2]; }
  [[nodiscard]] std::uint32_t threads() const { return block[0] * block[1] * block[2]; }
  [[nodiscard]] std::uint64_t warps() const { return blocks() * ((threads() + 31) / 32); }
  auto operator<=>(const LaunchShape&) const = default;
};

/// Asks the driver once. All zeros if it does not answer.
SmLimits sm_limits(int device);

/// The launch, and the occupancy that it allows on such an SM.
Arguments describe(const LaunchShape& shape, const SmLimits& limits);

}  // namespace cagtp::trace
