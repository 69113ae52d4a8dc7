#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/profiler/analysis/answers.hpp"

namespace cagtp::trace {

/// A run beside a baseline. Kinds and spans are paired by name and category. Kernels that are left
/// over are paired by their names without the differences between profilers, and then by the
/// function's name alone. Where both runs have like steps, counts, totals and durations are those
/// of one mean step.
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
  std::vector<Row> rows;    // category by category, the largest change first
  std::uint64_t steps = 0;  // both are 0 if whole runs are compared
  std::uint64_t baseline_steps = 0;
  bool steps_inferred = false;
  Time kernel_time = 0;
  Time baseline_kernel_time = 0;
  std::optional<double> growth = {};  // of the kernels' time, as a share; nothing if a run has none

  /// "Per step, of 20 and 18 (inferred): ", or nothing.
  [[nodiscard]] std::string basis() const;
};

/// Nothing if one run counts cycles and the other time.
std::optional<Difference> difference(const Answers& run, const Answers& baseline);

inline constexpr const char* incomparable_note =
    "One run is simulated and counts cycles, so their times cannot be subtracted.";

}  // namespace cagtp::trace
