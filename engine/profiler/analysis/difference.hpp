#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/profiler/analysis/answers.hpp"

namespace cagtp::trace {

/// A run beside a baseline. Kinds and spans are paired by name and category.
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
    [[nodiscard]] Time change() const { return run.total - baseline.total; }
  };

  Time duration = 0;
  Time baseline_duration = 0;
  bool cycles = false;
  std::vector<Row> rows;  // category by category, the largest change first
};

/// Nothing if one run counts cycles and the other time.
std::optional<Difference> difference(const Answers& run, const Answers& baseline);

inline constexpr const char* incomparable_note =
    "One run is simulated and counts cycles, so their times cannot be subtracted.";

}  // namespace cagtp::trace
