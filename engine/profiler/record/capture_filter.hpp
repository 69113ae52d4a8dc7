#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "engine/profiler/record/round.hpp"

namespace cagtp::trace::detail {

/// Keeps what one process did while it was being captured. Work on a GPU goes by the call that
/// launched it, and ranges are cut to fit.
class CaptureFilter {
 public:
  /// A window that begins at the same time is replaced.
  void set_window(Time from, Time to);

  /// Filters the round's spans from index `first`, and adds a span for each window that is over.
  /// For the `last` round all are.
  void apply(Round& round, std::size_t first, bool last);

 private:
  struct Call {
    std::uint32_t correlation = 0;
    bool kept = false;
  };

  [[nodiscard]] bool covers(Time time) const;
  bool keep(Span& span) const;

  std::map<Time, Time> windows_;
  Time shown_until_ = 0;  // the windows that begin earlier have their spans
  std::vector<Call> calls_ = std::vector<Call>(std::size_t{1} << 18U);  // the latest ones
};

}  // namespace cagtp::trace::detail
