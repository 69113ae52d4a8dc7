#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

struct RunStats {
  std::uint32_t run = 0;
  std::string experiment;
  std::string mode;
  bool ended = false;  // if not, `duration` reaches to its last record
  Time duration = 0;
  std::uint64_t tasks = 0;  // whose records were kept
  std::uint64_t dropped = 0;
  std::uint64_t found_kept = 0;  // tasks that found their data on the chip
  std::uint64_t early_prologues = 0;
  std::uint64_t kernels = 0;
  std::map<std::string, std::uint64_t> tasks_by_kind;
  Time clock_error = 0;
  /// Tasks on a GPU that no kernel of their run and device contains, to within `clock_error`.
  /// Nothing if the run has no kernel spans, or has not ended and so states no error.
  std::optional<std::uint64_t> tasks_outside_kernels;
  bool cycles = false;  // simulated: `duration` counts clock cycles
};

struct Stats {
  std::uint64_t slices = 0;  // every span and every task
  std::uint64_t tasks = 0;   // whose records were kept
  std::uint64_t kernels = 0;
  std::uint64_t blocks = 0;  // whose records were kept
  Time kernel_ns = 0;        // summed
  Time busy_ns = 0;          // the union of all kernels, on whichever device
  std::uint64_t dropped = 0;
  std::uint64_t unknown_spans = 0;
  std::vector<RunStats> runs;  // in the order of their first events
};

/// Totals of a stream, event by event. It keeps 16 bytes for each GPU task and kernel of a run
/// until that run ends, and afterwards only the union of the kernels.
class StatsBuilder {
 public:
  StatsBuilder();
  StatsBuilder(StatsBuilder&&) noexcept;
  StatsBuilder& operator=(StatsBuilder&&) noexcept;
  ~StatsBuilder();

  void add(const Event& event);

  /// Of the events so far.
  [[nodiscard]] Stats stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cagtp::trace
