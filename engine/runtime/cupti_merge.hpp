#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "engine/runtime/clock.hpp"
#include "engine/runtime/device.hpp"
#include "engine/trace/cupti/capture.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::detail {

struct MergedSpans {
  trace::Spans spans;
  trace::Time error = 0;      // between CUPTI's kernels and the tasks' own stamps
  std::uint64_t unknown = 0;  // records that were lost, had no time or were over the limit
};

/// Spans wholly outside the run belong to setting it up, and are left out.
struct MergeLimits {
  trace::Time from = INT64_MIN;
  trace::Time to = INT64_MAX;
  std::size_t spans = SIZE_MAX;
};

/// The clock samples taken while CUPTI was recording, in order, by GPU ordinal.
using ClockSamples = std::map<int, std::vector<ClockSample>>;

/// Puts CUPTI's records on the trace's clock.
///
/// CUPTI's GPU times differ from the GPU's own timer by an offset and a drift. The clock kernel
/// appears in both, once before the run and once after, which fits both. `fits` then takes each
/// processor's timer to the host's, exactly as for task records.
MergedSpans merge_activities(trace::Activities activities, const ClockSamples& samples,
                             const Device& device, const std::vector<ClockFit>& fits,
                             const MergeLimits& limits);

/// CUPTI's capture of one run. Throws Error, saying why, if CUPTI cannot be used.
class CuptiMerge {
 public:
  explicit CuptiMerge(Device device) : device_{std::move(device)} {}

  void note_sample(int ordinal, const ClockSample& sample) { samples_[ordinal].push_back(sample); }

  MergedSpans finish(const std::vector<ClockFit>& fits, const MergeLimits& limits) {
    return merge_activities(capture_.finish(), samples_, device_, fits, limits);
  }

 private:
  Device device_;
  trace::CuptiCapture capture_;
  ClockSamples samples_;
};

}  // namespace cagtp::detail
