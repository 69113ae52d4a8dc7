#include "engine/harness/rank_clock.hpp"

#include <array>
#include <cmath>

namespace cagtp {

/// No rank leaves a barrier before all have entered it, which bounds the offset from both sides.
RankClock::Sample RankClock::sample() const {
  constexpr std::size_t barriers = 24;
  std::array<trace::Time, barriers + 1> own{trace::now()};
  for (std::size_t done = 1; done <= barriers; ++done) {
    ranks_.barrier();
    own.at(done) = trace::now();
  }
  auto leaders = own;
  ranks_.broadcast(leaders);
  trace::Time low = INT64_MIN;
  trace::Time high = INT64_MAX;
  for (std::size_t before = 0; before < barriers; ++before) {
    low = std::max(low, leaders.at(before) - own.at(before + 1));
    high = std::min(high, leaders.at(before + 1) - own.at(before));
  }
  // Two machines are not booted within microseconds of each other, so this is the leader's clock.
  if (low <= 0 && high >= 0) {
    return {own.back()};
  }
  return {own.back(), low + (high - low) / 2, std::abs(high - low) / 2};
}

trace::Time RankClock::to_leader(trace::Time own) const {
  const double drift = static_cast<double>(last_.offset - first_.offset) /
                       static_cast<double>(std::max<trace::Time>(last_.time - first_.time, 1));
  return own == 0
             ? 0
             : own + first_.offset + std::llround(drift * static_cast<double>(own - first_.time));
}

}  // namespace cagtp
