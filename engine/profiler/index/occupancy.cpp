#include "engine/profiler/index/occupancy.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>
#include <tuple>

#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace {
namespace {

constexpr std::size_t most_workers_per_sm = 64;
constexpr std::size_t most_slots = 8;

std::size_t workers_of(const RunIndex& run, const Unit& unit) {
  const std::size_t declared = run.device(unit.device).workers_per_sm;
  return declared == 0 || unit.lanes.empty() ? unit.lanes.size()
                                             : std::min(declared, most_workers_per_sm);
}

/// `fill` marks one worker's slots and returns its busy share. Where relaunches gave an SM more
/// lanes than it has workers, lanes share marks.
template <class Fill>
std::vector<Cell> make_cells(const RunIndex& run, Fill fill) {
  std::vector<Cell> cells;
  for (const Unit& unit : run.units()) {
    const std::size_t workers = workers_of(run, unit);
    const std::size_t each =
        std::clamp<std::size_t>(run.device(unit.device).slots_per_worker, 1, most_slots);
    Cell cell{unit.device, unit.sm, each, std::vector<Mark>(workers * each)};
    for (std::size_t index = 0; index < unit.lanes.size(); ++index) {
      cell.busy_workers +=
          fill(*unit.lanes[index], std::span{cell.marks}.subspan(index % workers * each, each));
    }
    cell.busy_workers = std::min(cell.busy_workers, static_cast<double>(workers));
    cells.push_back(std::move(cell));
  }
  return cells;
}

double mark_load(std::span<Mark> marks, Time busy, Time interval, std::uint8_t kind) {
  if (busy <= 0) {
    return 0;
  }
  // In version 1 a task counts in the interval in which it ends, and can exceed that.
  const double share =
      std::min(1.0, static_cast<double>(busy) / static_cast<double>(std::max<Time>(interval, 1)));
  for (Mark& mark : marks) {
    mark.state = Mark::State::running;
    mark.kind = share > mark.share && !mark.age ? kind : mark.kind;
    mark.share = std::min(1.0, mark.share + share);
  }
  return share;
}

Mark::State state_at(const TaskRecord& task, Time time) {
  if (time < task.started) {
    return task.filled() != 0 && time >= task.filled() ? Mark::State::ready : Mark::State::idle;
  }
  if (time < task.ended || time == task.started) {
    return Mark::State::running;
  }
  return time < task.collected() ? Mark::State::finished : Mark::State::idle;
}

bool is_overdue(const RunIndex& run, std::uint8_t kind, Time age) {
  constexpr Time least = 1'000'000'000;
  return age > least && (kind >= run.kinds().size() || age / 4 > run.kinds()[kind].longest);
}

/// The kind that takes most of a window, judged by a task from each of a few slices of it.
std::uint8_t main_kind(const WorkerLane& lane, Time from, Time to) {
  constexpr int slices = 32;
  std::array<double, 256> busy{};
  lane.tasks.sample({from, to, slices}, [&](const Slice& slice) {
    busy[lane.tasks.items()[slice.item].kind] += slice.busy;
  });
  return static_cast<std::uint8_t>(std::ranges::max_element(busy) - busy.begin());
}

}  // namespace

std::vector<Cell> cells_at(const RunIndex& run, Time time) {
  const Time instant = run.origin() + time;
  return make_cells(run, [&](const WorkerLane& lane, std::span<Mark> marks) {
    // Slots are used in turn, so only the tasks this near to the instant can be in one.
    const auto tasks = lane.tasks.items();
    const std::size_t next = lane.tasks.first_starting_from(instant + 1);
    const std::size_t end = std::min(tasks.size(), next + marks.size());
    double running = 0;
    for (std::size_t index = next - std::min(next, marks.size()); index < end; ++index) {
      const TaskRecord& task = tasks[index];
      const Mark::State state = state_at(task, instant);
      // A block of a standard launch has no slot to wait in.
      const bool shown = run.begin().pool || state == Mark::State::running;
      Mark& mark = marks[task.slot % marks.size()];
      if (shown && state > mark.state) {
        mark = {state, task.kind, state == Mark::State::running ? 1.0 : 0.0};
        mark.age =
            state == Mark::State::running ? std::optional{instant - task.started} : std::nullopt;
        running = std::max(running, mark.share);
      }
    }
    return running;
  });
}

std::vector<Cell> cells_overall(const RunIndex& run) {
  return make_cells(run, [&](const WorkerLane& lane, std::span<Mark> marks) {
    const std::vector<Time>& loads = lane.load_by_kind;
    if (loads.empty()) {
      return mark_load(marks, lane.tasks.busy(), run.last(),
                       main_kind(lane, run.origin() + run.first(), run.origin() + run.last() + 1));
    }
    const auto kind = static_cast<std::uint8_t>(std::ranges::max_element(loads) - loads.begin());
    return mark_load(marks, std::reduce(loads.begin(), loads.end()), run.last(), kind);
  });
}

std::vector<Cell> cells_within(const RunIndex& run, Time from, Time to) {
  const Time begin = run.origin() + from;
  const Time end = run.origin() + std::max(to, from + 1);
  return make_cells(run, [&](const WorkerLane& lane, std::span<Mark> marks) {
    return mark_load(marks, lane.tasks.busy_within(begin, end), end - begin,
                     main_kind(lane, begin, end));
  });
}

std::vector<Cell> cells_lately(const RunIndex& run) {
  if (run.occupancy().empty()) {
    return cells_overall(run);
  }
  const Occupancy& latest = run.occupancy().back();
  std::map<std::tuple<std::uint8_t, std::uint16_t, std::uint16_t>, WorkerLoad> loads;
  for (const WorkerLoad& load : latest.workers) {
    loads[{load.device, load.sm, load.worker}] = load;
  }
  return make_cells(run, [&](const WorkerLane& lane, std::span<Mark> marks) {
    const WorkerLoad& load = loads[{lane.device, lane.sm, lane.worker}];
    for (Mark& mark : load.running_since != 0 ? marks : std::span<Mark>{}) {
      const Time age = detail::elapsed(load.running_since, latest.to);
      mark = {Mark::State::running, load.running_kind, mark.share, age,
              is_overdue(run, load.running_kind, age)};
    }
    return mark_load(marks, load.busy, latest.to - latest.from, load.kind);
  });
}

std::size_t worker_count(const RunIndex& run) {
  std::size_t count = 0;
  for (const Unit& unit : run.units()) {
    count += workers_of(run, unit);
  }
  return count;
}

Activity activity(const RunIndex& run, Time until, std::size_t parts) {
  Activity result{.queued = run.queued().means(until, parts)};
  for (const KindTotals& kind : run.kinds()) {
    result.busy.push_back(kind.running.means(until, parts));
  }

  const double step = static_cast<double>(std::max<Time>(until, 1)) / static_cast<double>(parts);
  const auto part_of = [&](Time time) {
    return static_cast<std::size_t>(std::clamp(static_cast<double>(time - run.origin()) / step, 0.0,
                                               static_cast<double>(parts)));
  };
  std::vector<bool> in_gap(parts);
  for (const Gap& gap : run.gaps()) {
    for (std::size_t part = part_of(gap.from); part < std::min(parts, part_of(gap.to) + 1);
         ++part) {
      in_gap[part] = true;
    }
  }
  for (std::size_t part = 0; part < parts && (!run.gaps().empty() || !run.end()); ++part) {
    const Time middle = run.origin() + static_cast<Time>((static_cast<double>(part) + 0.5) * step);
    const auto totals = std::ranges::upper_bound(run.occupancy(), middle, {}, &Occupancy::to);
    if (totals == run.occupancy().end() || totals->to <= totals->from) {
      continue;
    }
    // A task that was dropped, or has not ended, was queued earlier too and has no record.
    result.queued[part] = static_cast<double>(totals->queued);
    if (!in_gap[part]) {
      continue;
    }
    for (std::vector<double>& kind : result.busy) {
      kind[part] = 0;
    }
    for (const WorkerLoad& load : totals->workers) {
      while (result.busy.size() <= load.kind) {
        result.busy.emplace_back(parts);
      }
      result.busy[load.kind][part] +=
          static_cast<double>(load.busy) / static_cast<double>(totals->to - totals->from);
    }
  }

  // Tasks that are still running have no records yet.
  for (const WorkerLoad& load :
       run.occupancy().empty() ? std::span<const WorkerLoad>{} : run.occupancy().back().workers) {
    while (load.running_since != 0 && result.busy.size() <= load.running_kind) {
      result.busy.emplace_back(parts);
    }
    for (std::size_t part = load.running_since != 0 ? part_of(load.running_since) : parts;
         part < std::min(parts, part_of(run.occupancy().back().to) + 1); ++part) {
      result.busy[load.running_kind][part] += in_gap[part] ? 0 : 1;
    }
  }

  const auto workers = static_cast<double>(std::max<std::size_t>(worker_count(run), 1));
  for (std::vector<double>& kind : result.busy) {
    for (double& share : kind) {
      share /= workers;
    }
  }
  return result;
}

}  // namespace cagtp::trace
