#pragma once

#include <cstdint>

#include "engine/runtime/gpu.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// A straight line from one clock to another. The default is the identity.
struct ClockFit {
  std::int64_t from = 0;
  std::int64_t to = 0;
  double drift = 0;  // how much faster the second clock runs, as a fraction

  [[nodiscard]] trace::Time operator()(std::uint64_t time) const {
    const std::int64_t elapsed = static_cast<std::int64_t>(time) - from;
    return to + elapsed + static_cast<std::int64_t>(static_cast<double>(elapsed) * drift);
  }

  /// The line through two points.
  static ClockFit through(std::int64_t from0, std::int64_t to0, std::int64_t from1,
                          std::int64_t to1) {
    const std::int64_t span = from1 - from0;
    return {from0, to0,
            span > 0 ? static_cast<double>(to1 - to0 - span) / static_cast<double>(span) : 0};
  }
};

/// Follows one GPU's timer through a run. The GPU must have room for a small kernel at each call.
class GpuClock {
 public:
  explicit GpuClock(int ordinal);

  /// Measures how far the fit has strayed, and adds that to `error`.
  const ClockSample& check();

  /// Checks, and moves the fit to the new sample.
  void refit();

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] const ClockFit& fit() const { return fit_; }
  [[nodiscard]] trace::Time error() const { return error_; }
  [[nodiscard]] const ClockSample& latest() const { return latest_; }

 private:
  void anchor();

  int ordinal_;
  ClockSample latest_;
  ClockFit fit_;
  trace::Time error_;
};

}  // namespace cagtp::detail
