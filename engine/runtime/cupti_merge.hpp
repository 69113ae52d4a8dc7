#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/runtime/clock.hpp"
#include "engine/runtime/device.hpp"
#include "engine/trace/cupti/capture.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::detail {

/// Spans wholly outside the run belong to setting it up, and are left out.
struct MergeLimits {
  trace::Time from = INT64_MIN;
  trace::Time to = INT64_MAX;
  std::size_t spans = SIZE_MAX;
};

/// Puts CUPTI's records of one run on the trace's clock, in as many batches as they come.
///
/// CUPTI's GPU times differ from the GPU's own timer by an offset and a drift. The clock kernel
/// appears in both, once before the run and once after, which fits both. Until the second has run,
/// CUPTI's clock is taken to keep pace with the host's.
class CuptiMerge {
 public:
  explicit CuptiMerge(Device device) : device_{std::move(device)} {}

  /// For each clock sample that is taken while CUPTI records.
  void note_sample(int ordinal, const ClockSample& sample) {
    gpus_[ordinal].samples.push_back(sample);
  }

  /// The tracer's own thread, whose calls are no part of the run.
  void ignore_thread(std::uint32_t thread) { own_threads_.insert(thread); }

  /// A resident kernel's life on its GPU's timer. It stands in for CUPTI's record, which has no end
  /// if it was taken while the kernel ran.
  void note_residency(int ordinal, std::uint64_t began, std::uint64_t ended);

  /// `fits` takes each processor's timer to the host's, exactly as for task records.
  trace::Spans place(trace::Activities activities, const std::vector<ClockFit>& fits,
                     const MergeLimits& limits);

  /// The same for samples, of which it keeps those within the limits. Returns whether there are
  /// any.
  bool place(trace::Counter& counter, const std::vector<ClockFit>& fits, const MergeLimits& limits);

  /// Between CUPTI's kernels and the tasks' own stamps.
  [[nodiscard]] trace::Time error() const { return error_; }

  /// Records that were lost, had no time or were over the limit.
  [[nodiscard]] std::uint64_t unknown() const;

 private:
  struct Unfinished {
    trace::Span span;
    std::string name;
    trace::Time noticed;
    trace::Arguments arguments;
  };

  struct Gpu {
    std::vector<ClockSample> samples;
    std::vector<trace::Span> clock_kernels;
    std::optional<ClockFit> to_timer;
    bool placed_early = false;
    std::vector<Unfinished> unfinished;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> residencies;
  };

  [[nodiscard]] std::uint8_t processor_of(int ordinal) const;
  void fit(Gpu& gpu, const ClockFit& to_host);
  [[nodiscard]] std::optional<trace::Span> on_trace_clock(trace::Span span,
                                                          const std::vector<ClockFit>& fits);
  void finish_residents(int ordinal, Gpu& gpu, const ClockFit& to_host, trace::Spans& spans) const;

  Device device_;
  std::map<int, Gpu> gpus_;  // by ordinal
  std::set<std::uint32_t> own_threads_;
  trace::Time error_ = 0;
  std::uint64_t unknown_ = 0;
};

}  // namespace cagtp::detail
