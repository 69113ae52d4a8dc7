#include <map>

#include "engine/trace/analysis/coverage.hpp"
#include "engine/trace/analysis/parts.hpp"
#include "engine/trace/index/occupancy.hpp"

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

/// How long workers were idle while each task of the critical path ran, at a search an interval.
class PathIdleness {
 public:
  explicit PathIdleness(const CriticalPath& path)
      : tasks_(path.tasks), partial_(tasks_.size()), whole_(tasks_.size() + 1) {}

  void add(Time from, Time to, Time workers) {
    const auto first = static_cast<std::size_t>(
        std::ranges::upper_bound(tasks_, from, {}, &TaskRecord::ended) - tasks_.begin());
    const auto end = static_cast<std::size_t>(
        std::ranges::lower_bound(tasks_, to, {}, &TaskRecord::started) - tasks_.begin());
    if (first < end) {
      whole_[first] += workers;
      whole_[end] -= workers;
      partial_[first] -= workers * elapsed(tasks_[first].started, from);
      partial_[end - 1] -= workers * elapsed(to, tasks_[end - 1].ended);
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
      const Time idle = workers * elapsed(task.started, task.ended) + partial_[index];
      result.idle_behind[task.kind] += idle;
      if (idle > worst[task.kind]) {
        worst[task.kind] = idle;
        result.worst_behind[task.kind] = question.evidence(task);
      }
    }
  }

 private:
  std::span<const TaskRecord> tasks_;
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
      : question_(question), waits_(waits), behind_(path) {
    for (const Gap& gap : question.run.gaps()) {
      gaps_.add(gap.from, gap.to);
    }
    gaps_.close();
    for (std::size_t lane = 0; lane < question.run.lanes().size(); ++lane) {
      for (std::size_t index = 0; index < waits.tasks(lane).size(); ++index) {
        if (const TaskRecord* cause = waits.causes(lane)[index]) {
          const TaskRecord& task = waits.tasks(lane)[index];
          blocked_.add(cause->submitted, released_by(question.run, task, *cause)
                                             ? std::max(cause->ended, task.submitted)
                                             : cause->ended);
        }
      }
    }
    blocked_.close();
  }

  /// For a worker with these lanes, or for several that have none.
  TimeParts account(const std::vector<std::size_t>& lanes, Time workers, WorkersTime& result) {
    TimeParts parts;
    Time now = question_.from;
    std::pair<Time, Evidence> starved;
    const auto idle_until = [&](Time until, const Turn& next) {
      until = std::min(until, question_.to);
      for (auto gaps = gaps_.after(now); now < until; gaps = gaps.subspan(gaps.empty() ? 0 : 1)) {
        const Time known = gaps.empty() ? until : std::clamp(gaps[0].from, now, until);
        const Time free = std::clamp(next.free, now, known);
        // A spawned task waited for its parent, which no record names.
        const bool spawned = next.task != nullptr && (next.task->flags & TaskRecord::spawned) != 0;
        if (now < free) {
          const Time blocked = spawned ? free - now : blocked_.within(now, free);
          parts.dependency += blocked;
          parts.host += free - now - blocked;
          behind_.add(now, free, workers);
          if (free - now - blocked > starved.first) {
            starved = {free - now - blocked, question_.evidence(now, free)};
          }
        }
        parts.dispatch += known - free;
        if (next.task != nullptr && known - free > result.longest_dispatch.range.length()) {
          result.longest_dispatch = question_.evidence(free, known, *next.task);
        }
        now = gaps.empty() ? until : std::clamp(gaps[0].to, known, until);
        parts.unrecorded += now - known;
      }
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
      const auto before = std::ssize(turns);
      for (std::size_t index = 0; index < waits_.tasks(lane).size(); ++index) {
        const TaskRecord& task = waits_.tasks(lane)[index];
        const TaskRecord* cause = waits_.causes(lane)[index];
        const bool released = cause != nullptr && released_by(question_.run, task, *cause);
        turns.push_back({&task, released ? cause->ended : task.submitted});
      }
      std::ranges::inplace_merge(turns, turns.begin() + before, {},
                                 [](const Turn& turn) { return turn.task->started; });
    }
    return turns;
  }

  const Question& question_;
  const Waits& waits_;
  Coverage gaps_;
  Coverage blocked_;  // when a task that another waited for was in flight
  PathIdleness behind_;
  Time busiest_ = 0;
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
