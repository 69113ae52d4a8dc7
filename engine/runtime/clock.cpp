#include "engine/runtime/clock.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

namespace cagtp::detail {
namespace {

/// Over less than this, the samples' error outweighs the drift.
constexpr trace::Time shortest_baseline = 500'000'000;

/// The drift between the process's first sample of this GPU and `sample`.
double drift_until(int ordinal, const ClockSample& sample) {
  static std::mutex mutex;
  static std::map<int, ClockSample> firsts;
  const std::lock_guard lock{mutex};
  const ClockSample& first = firsts.try_emplace(ordinal, sample).first->second;
  if (sample.host_time - first.host_time < shortest_baseline) {
    return 0;
  }
  return ClockFit::through(static_cast<std::int64_t>(first.device_time), first.host_time,
                           static_cast<std::int64_t>(sample.device_time), sample.host_time)
      .drift;
}

}  // namespace

GpuClock::GpuClock(int ordinal)
    : ordinal_{ordinal}, latest_{sample_gpu_clock(ordinal)}, error_{latest_.error} {
  anchor();
}

const ClockSample& GpuClock::check() {
  latest_ = sample_gpu_clock(ordinal_);
  const trace::Time strayed = std::abs(fit_(latest_.device_time) - latest_.host_time);
  error_ = std::max(error_, strayed + latest_.error);
  return latest_;
}

void GpuClock::refit() {
  check();
  anchor();
}

void GpuClock::anchor() {
  fit_ = {static_cast<std::int64_t>(latest_.device_time), latest_.host_time,
          drift_until(ordinal_, latest_)};
}

}  // namespace cagtp::detail
