#include "engine/profiler/analysis/stats.hpp"

#include <algorithm>
#include <deque>
#include <iterator>

#include "engine/profiler/detail/lane_names.hpp"
#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace {
namespace {

using detail::elapsed;
using detail::plus;

struct Interval {
  Time started = 0;
  Time ended = 0;
};

/// Disjoint intervals, by their starts.
class IntervalUnion {
 public:
  void add(Interval interval) {
    auto next = ends_.upper_bound(interval.started);
    if (next != ends_.begin() && std::prev(next)->second >= interval.started) {
      --next;
    }
    for (; next != ends_.end() && next->first <= interval.ended; next = ends_.erase(next)) {
      interval = {std::min(interval.started, next->first), std::max(interval.ended, next->second)};
    }
    ends_.emplace_hint(next, interval.started, interval.ended);
  }

  [[nodiscard]] Time length() const {
    Time total = 0;
    for (const auto& [started, ended] : ends_) {
      total = plus(total, elapsed(started, ended));
    }
    return total;
  }

 private:
  std::map<Time, Time> ends_;
};

/// Kernels arrive after their tasks, and the clock error last of all, so both wait for RunEnd.
struct DeviceActivity {
  std::deque<Interval> tasks;
  std::vector<Interval> kernels;

  std::uint64_t count_outside(Time error) {
    // With each end raised to the latest so far, the last kernel to start in time decides.
    std::ranges::sort(kernels, {}, &Interval::started);
    for (std::size_t i = 1; i < kernels.size(); ++i) {
      kernels[i].ended = std::max(kernels[i].ended, kernels[i - 1].ended);
    }
    return static_cast<std::uint64_t>(std::ranges::count_if(tasks, [&](const Interval& task) {
      const auto after =
          std::ranges::upper_bound(kernels, plus(task.started, error), {}, &Interval::started);
      return after == kernels.begin() || plus(std::prev(after)->ended, error) < task.ended;
    }));
  }
};

struct Run {
  RunStats stats;
  std::optional<RunBegin> begin;
  Interval extent{detail::latest, detail::earliest};
  std::vector<std::uint64_t> tasks_by_kind;
  std::map<std::uint8_t, DeviceActivity> devices;

  void extend(Time from, Time to) {
    if (!stats.ended) {
      extent = {std::min(extent.started, from), std::max(extent.ended, to)};
    }
  }

  [[nodiscard]] bool on_gpu(const TaskRecord& task) const {
    return begin && task.device < begin->devices.size() && begin->devices[task.device].gpu;
  }

  [[nodiscard]] RunStats summary() const {
    RunStats result = stats;
    const RunBegin unknown;
    result.duration = elapsed(begin ? begin->time : extent.started, extent.ended);
    for (std::size_t kind = 0; kind < tasks_by_kind.size(); ++kind) {
      if (tasks_by_kind[kind] != 0) {
        result.tasks_by_kind[detail::kind_name(begin ? *begin : unknown, kind)] +=
            tasks_by_kind[kind];
      }
    }
    return result;
  }
};

}  // namespace

struct StatsBuilder::State {
  Stats totals;
  IntervalUnion busy;
  std::deque<Run> runs;
  std::map<std::uint32_t, Run*> runs_by_id;

  Run& run_of(std::uint32_t id) {
    Run*& run = runs_by_id[id];
    if (run == nullptr) {
      run = &runs.emplace_back();
      run->stats.run = id;
    }
    return *run;
  }

  void operator()(const auto& /*event*/) {}

  void operator()(const RunBegin& begin) {
    Run& run = run_of(begin.run);
    run.begin = begin;
    run.stats.experiment = begin.experiment;
    run.stats.mode = begin.mode;
    run.stats.cycles = begin.cycles;
  }

  void operator()(const Tasks& tasks) {
    Run& run = run_of(tasks.run);
    run.stats.tasks += tasks.records.size();
    totals.tasks += tasks.records.size();
    totals.slices += tasks.records.size();
    for (const TaskRecord& task : tasks.records) {
      if (task.kind >= run.tasks_by_kind.size()) {
        run.tasks_by_kind.resize(task.kind + 1);
      }
      ++run.tasks_by_kind[task.kind];
      run.stats.found_kept += (task.flags & TaskRecord::kept) != 0 ? 1 : 0;
      run.stats.early_prologues += (task.flags & TaskRecord::prologue) != 0 ? 1 : 0;
      run.extend(task.started, task.ended);
      if (run.on_gpu(task)) {
        run.devices[task.device].tasks.push_back({task.started, task.ended});
      }
    }
  }

  void operator()(const Spans& spans) {
    Run& run = run_of(spans.run);
    totals.slices += spans.spans.size();
    for (const Span& span : spans.spans) {
      run.extend(span.started, span.ended);
      totals.blocks += span.category == Span::Category::block ? 1 : 0;
      if (span.category == Span::Category::kernel) {
        const Interval kernel{span.started, std::max(span.started, span.ended)};
        ++run.stats.kernels;
        ++totals.kernels;
        totals.kernel_ns = plus(totals.kernel_ns, elapsed(kernel.started, kernel.ended));
        busy.add(kernel);
        run.devices[span.device].kernels.push_back(kernel);
      }
    }
  }

  void operator()(const Gap& gap) {
    Run& run = run_of(gap.run);
    run.extend(gap.from, gap.to);
    run.stats.dropped += gap.dropped;
    totals.dropped += gap.dropped;
  }

  void operator()(const RunEnd& end) {
    Run& run = run_of(end.run);
    run.extent.ended = end.time;
    run.stats.ended = true;
    run.stats.clock_error = end.clock_error;
    totals.unknown_spans += end.unknown_spans;
    if (run.stats.kernels != 0) {
      std::uint64_t outside = 0;
      for (auto& [device, activity] : run.devices) {
        outside += activity.count_outside(end.clock_error);
      }
      run.stats.tasks_outside_kernels = outside;
    }
    run.devices.clear();
  }
};

StatsBuilder::StatsBuilder() : state_(std::make_unique<State>()) {}
StatsBuilder::StatsBuilder(StatsBuilder&&) noexcept = default;
StatsBuilder& StatsBuilder::operator=(StatsBuilder&&) noexcept = default;
StatsBuilder::~StatsBuilder() = default;

void StatsBuilder::add(const Event& event) { std::visit(*state_, event); }

Stats StatsBuilder::stats() const {
  Stats stats = state_->totals;
  stats.busy_ns = state_->busy.length();
  for (const Run& run : state_->runs) {
    stats.runs.push_back(run.summary());
  }
  return stats;
}

}  // namespace cagtp::trace
