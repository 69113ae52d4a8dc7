#include <map>

#include "engine/profiler/analysis/coverage.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/index/occupancy.hpp"

namespace cagtp::trace {

void TimeParts::add(const TimeParts& other, Time times) {
  running += other.running * times;
  dependency += other.dependency * times;
  host += other.host * times;
  dispatch += other.dispatch * times;
  unrecorded += other.unrecorded * times;
}

namespace detail {
namespace {

/// The time in which records were kept.
class Recorded {
 public:
  explicit Recorded(const RunIndex& run) {
    for (const Gap& gap : run.gaps()) {
      gaps_.add(gap.from, gap.to);
    }
    gaps_.close();
  }

  [[nodiscard]] Time within(Time from, Time to) const {
    return from < to ? elapsed(from, to) - gaps_.within(from, to) : 0;
  }

 private:
  Coverage gaps_;
};

/// How long workers were idle while each task of the critical path ran, at a search an interval.
class PathIdleness {
 public:
  PathIdleness(const CriticalPath& path, const Recorded& recorded)
      : tasks_(path.tasks),
        recorded_(recorded),
        partial_(tasks_.size()),
        whole_(tasks_.size() + 1) {}

  void add(Time from, Time to, Time workers) {
    const auto first = static_cast<std::size_t>(
        std::ranges::upper_bound(tasks_, from, {}, &TaskRecord::ended) - tasks_.begin());
    const auto end = static_cast<std::size_t>(
        std::ranges::lower_bound(tasks_, to, {}, &TaskRecord::started) - tasks_.begin());
    if (first < end) {
      whole_[first] += workers;
      whole_[end] -= workers;
      partial_[first] -= workers * recorded_.within(tasks_[first].started, from);
      partial_[end - 1] -= workers * recorded_.within(to, tasks_[end - 1].ended);
    }
  }

  void sum_by_kind(const Question& question, WorkersTime& result) const {
    const std::size_t kinds = question.run.kinds().size();
    result.idle_behind.resize(kinds);
    result.worst_behind.resize(kinds);
    std::vector<Time> worst(kinds);
    Time workers = 0;
    for (std::size_t index = 0; index < tasks_.size(); ++index) {
      const TaskRecord& task = tasks_[index];
      workers += whole_[index];
      const Time idle = workers * recorded_.within(task.started, task.ended) + partial_[index];
      result.idle_behind[task.kind] += idle;
      if (idle > worst[task.kind]) {
        worst[task.kind] = idle;
        result.worst_behind[task.kind] = question.evidence(task);
      }
    }
  }

 private:
  std::span<const TaskRecord> tasks_;
  const Recorded& recorded_;
  std::vector<Time> partial_;
  std::vector<Time> whole_;  // changes in the number of workers that are idle throughout a task
};

/// A task, and from when nothing but dispatch kept it from starting.
struct Turn {
  const TaskRecord* task = nullptr;
  Time free = 0;
};

class Accountant {
 public:
  Accountant(const Question& question, const Waits& waits, const CriticalPath& path)
      : question_(question), waits_(waits), recorded_(question.run), behind_(path, recorded_) {
    for (const Gap& gap : question.run.gaps()) {
      excused_.add(gap.from, gap.to);
    }
    for (std::size_t lane = 0; lane < question.run.lanes().size(); ++lane) {
      for (std::size_t index = 0; index < waits.tasks(lane).size(); ++index) {
        const TaskRecord& task = waits.tasks(lane)[index];
        if (is_spawned(task)) {
          excused_.add(task.submitted, task.ended);
        }
        if (const TaskRecord* cause = waits.causes(lane)[index]) {
          excused_.add(cause->submitted, released_by(question.run, task, *cause)
                                             ? std::max(cause->ended, task.submitted)
                                             : cause->ended);
        }
      }
    }
    excused_.close();
  }

  /// For a worker with these lanes, or for several that have none.
  TimeParts account(const std::vector<std::size_t>& lanes, Time workers, WorkersTime& result) {
    TimeParts parts;
    Time now = question_.from;
    std::pair<Time, Evidence> starved;
    const auto idle_until = [&](Time until, const Turn& next) {
      until = std::min(until, question_.to);
      if (now >= until) {
        return;
      }
      const Time free = std::clamp(next.free, now, until);
      const Time waiting = recorded_.within(now, free);
      if (waiting > 0) {
        // A spawned task waited for its parent, which no record names.
        const bool spawned = next.task != nullptr && is_spawned(*next.task);
        const Time host = spawned ? 0 : free - now - excused_.within(now, free);
        parts.dependency += waiting - host;
        parts.host += host;
        behind_.add(now, free, workers);
        if (host > starved.first) {
          starved = {host, question_.evidence(now, free)};
        }
      }
      const Time dispatch = recorded_.within(free, until);
      parts.dispatch += dispatch;
      if (next.task != nullptr && dispatch > longest_dispatch_) {
        longest_dispatch_ = dispatch;
        result.longest_dispatch = question_.evidence(free, until, *next.task);
      }
      parts.unrecorded += until - now - waiting - dispatch;
      now = until;
    };
    for (const Turn& turn : turns_of(lanes)) {
      idle_until(turn.task->started, turn);
      const Time ran = elapsed(now, std::min(turn.task->ended, question_.to));
      parts.running += ran;
      result.tasks += ran > 0 ? 1 : 0;
      now += ran;
    }
    idle_until(question_.to, {.free = question_.to});
    // A worker that is seldom chosen is idle for long, so the busiest gives the better example.
    if (starved.first > 0 && parts.running >= busiest_) {
      busiest_ = parts.running;
      result.longest_starved = starved.second;
    }
    return parts;
  }

  [[nodiscard]] const PathIdleness& behind() const { return behind_; }

 private:
  [[nodiscard]] std::vector<Turn> turns_of(const std::vector<std::size_t>& lanes) const {
    std::vector<Turn> turns;
    for (const std::size_t lane : lanes) {
      for (std::size_t index = 0; index < waits_.tasks(lane).size(); ++index) {
        const TaskRecord& task = waits_.tasks(lane)[index];
        const TaskRecord* cause = waits_.causes(lane)[index];
        const bool released = cause != nullptr && released_by(question_.run, task, *cause);
        turns.push_back({&task, released ? cause->ended : task.submitted});
      }
    }
    if (lanes.size() > 1) {
      std::ranges::stable_sort(turns, {}, [](const Turn& turn) { return turn.task->started; });
    }
    return turns;
  }

  const Question& question_;
  const Waits& waits_;
  Recorded recorded_;
  Coverage excused_;  // the gaps, and when a spawned or awaited task was in flight
  PathIdleness behind_;
  Time busiest_ = 0;
  Time longest_dispatch_ = 0;
};

}  // namespace

WorkersTime workers_time(const Question& question, const Waits& waits, const CriticalPath& path) {
  const std::vector<WorkerLane>& lanes = question.run.lanes();
  std::map<std::pair<std::uint8_t, std::uint16_t>, std::vector<std::size_t>> workers;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (question.includes(lanes[lane])) {
      workers[{lanes[lane].device, lanes[lane].worker}].push_back(lane);
    }
  }

  Accountant accountant{question, waits, path};
  WorkersTime result;
  for (const auto& [key, own] : workers) {
    if (!question.stop.stop_requested()) {
      const TimeParts parts = accountant.account(own, 1, result);
      result.each.push_back({key.first, lanes[own.front()].sm, key.second, parts});
      result.total.add(parts);
    }
  }
  // After a relaunch, one worker has lanes on several SMs, and each of those counts its workers.
  const std::size_t stated = worker_count(question.run);
  if (!question.scope.unit && stated > lanes.size()) {
    result.unused = stated - lanes.size();
    const auto unused = static_cast<Time>(result.unused);
    result.total.add(accountant.account({}, unused, result), unused);
  }
  accountant.behind().sum_by_kind(question, result);
  return result;
}

}  // namespace detail
}  // namespace cagtp::trace
