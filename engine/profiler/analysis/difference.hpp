#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/profiler/analysis/answers.hpp"

namespace cagtp::trace {

/// A run beside a baseline. Kinds and spans are paired by name and category. Kernels that are left
/// over are paired by their names without the differences between profilers, and then by the
/// function's name alone.
struct Difference {
  /// All 0 where a run has none of that name.
  struct Side {
    std::uint64_t count = 0;
    Time total = 0;
    Time median = 0;
  };

  struct Row {
    std::optional<Span::Category> category;
    std::string name;
    Side run;
    Side baseline;
    std::string baseline_name;  // empty unless it differs
    [[nodiscard]] Time change() const { return run.total - baseline.total; }
  };

  Time duration = 0;
  Time baseline_duration = 0;
  bool cycles = false;
  std::vector<Row> rows;  // category by category, the largest change first
};

/// The summed time of a run's kernels, and the number of its ranges named ProfilerStep#N.
struct GpuWork {
  Time time = 0;
  std::uint64_t steps = 0;
};
GpuWork gpu_work(const Answers& answers);

/// The share by which GPU time grew, per step if both have steps. Nothing if either has none.
std::optional<double> growth(const GpuWork& run, const GpuWork& baseline);

/// Nothing if one run counts cycles and the other time.
std::optional<Difference> difference(const Answers& run, const Answers& baseline);

inline constexpr const char* incomparable_note =
    "One run is simulated and counts cycles, so their times cannot be subtracted.";

}  // namespace cagtp::trace
