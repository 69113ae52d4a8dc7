#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/profiler/index/run_index.hpp"

/// What tasks waited for. A run's Dependencies say so. Where it has none, times stand in: a pool's
/// task waited for the one that ended just before it was released, and a standard launch's for the
/// last one that ended between its call and its start.
namespace cagtp::trace {

struct Awaited {
  std::vector<TaskRecord> tasks;  // the last to end comes first
  bool inferred = false;
};

/// For one task, at a cost that does not grow with the run: at most `most` of them, out of each
/// lane's last few thousand before it.
Awaited awaited_by(const RunIndex& run, const TaskRecord& task, std::size_t most);

inline bool is_spawned(const TaskRecord& task) { return (task.flags & TaskRecord::spawned) != 0; }

/// Whether `task` was released so soon after `cause` ended that the host had no part in it.
bool released_by(const RunIndex& run, const TaskRecord& task, const TaskRecord& cause);

/// For all the tasks in and around a stretch of time. It points into the run.
class Waits {
 public:
  Waits(const RunIndex& run, Time from, Time to, const std::stop_token& stop);

  [[nodiscard]] bool recorded() const { return recorded_; }
  /// The tasks that it knows of one of the run's lanes.
  [[nodiscard]] std::span<const TaskRecord> tasks(std::size_t lane) const { return lanes_[lane]; }
  /// For each of those, the last to end of the tasks that it waited for, or null.
  [[nodiscard]] std::span<const TaskRecord* const> causes(std::size_t lane) const {
    return std::span{causes_}.subspan(offsets_[lane], lanes_[lane].size());
  }
  /// Null also for a task that it does not know.
  [[nodiscard]] const TaskRecord* cause_of(const TaskRecord& task) const;
  /// The task that ended last at or before `time`, or null.
  [[nodiscard]] const TaskRecord* last_ended(Time time) const;
  /// The largest sum of durations along recorded dependencies, and at least the longest task.
  [[nodiscard]] Time longest_chain() const { return longest_chain_; }

 private:
  struct End {
    Time time = 0;
    const TaskRecord* task = nullptr;
  };

  bool follow_links(const std::stop_token& stop);
  void follow_children();
  void infer(const std::stop_token& stop);

  const RunIndex& run_;
  std::vector<std::span<const TaskRecord>> lanes_;
  std::vector<std::size_t> offsets_;     // of each lane in `causes_`
  std::vector<std::size_t> by_address_;  // lanes
  std::vector<const TaskRecord*> causes_;
  mutable std::vector<End> ends_;  // sorted when first needed
  Time longest_chain_ = 0;
  bool recorded_ = false;
};

}  // namespace cagtp::trace
