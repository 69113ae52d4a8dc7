#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/profiler/index/run_index.hpp"

namespace cagtp::trace {

/// What a slot holds at an instant, or how busy its worker was over an interval.
struct Mark {
  /// A slot is `ready` from when the host filled it. Traces that do not say when have no such
  /// state.
  enum class State : std::uint8_t { idle, ready, finished, running };
  State state = State::idle;
  std::uint8_t kind = 0;
  double share = 0;         // of the time that was spent running: 0 or 1 at an instant
  std::optional<Time> age;  // of the task that is running now, or at the instant
  bool overdue = false;     // that task has run for far longer than any of its kind that ended
};

/// An SM, or a CPU worker.
struct Cell {
  std::uint8_t device = 0;
  std::optional<std::uint16_t> sm;
  std::size_t slots_per_worker = 1;
  std::vector<Mark> marks;  // worker by worker; none if the run did not use it
  double busy_workers = 0;

  [[nodiscard]] std::size_t workers() const { return marks.size() / slots_per_worker; }
};

/// The slots at `time` after the run's origin.
std::vector<Cell> cells_at(const RunIndex& run, Time time);

/// The workers' loads over the whole run.
std::vector<Cell> cells_overall(const RunIndex& run);

/// The workers' loads between two times after the run's origin, from the records that were kept.
std::vector<Cell> cells_within(const RunIndex& run, Time from, Time to);

/// The workers' loads in the latest Occupancy, with the tasks that they were running as it ended.
std::vector<Cell> cells_lately(const RunIndex& run);

/// Means over equal parts of a run. Where records were dropped they come from Occupancy.
struct Activity {
  std::vector<std::vector<double>> busy;  // [kind][part], as a share of the workers
  std::vector<double> queued;             // tasks submitted and not yet ended
};

Activity activity(const RunIndex& run, Time until, std::size_t parts);

/// A pool's workers on the SMs that it used; in a standard mode, the lanes.
std::size_t worker_count(const RunIndex& run);

}  // namespace cagtp::trace
