#include "engine/profiler/index/load.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <queue>

#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/index/run_index.hpp"

namespace cagtp::trace {
namespace {

constexpr std::size_t estimated_parts = 2048;
constexpr std::size_t bins_of_small_run = 65536;
constexpr std::size_t tasks_a_bin = 128;

Steps steps_of(const std::vector<double>& means, Time origin, double width) {
  std::vector<Time> times;
  std::vector<double> values;
  for (std::size_t part = 0; part <= means.size(); ++part) {
    const double value = part < means.size() ? means[part] : 0;
    if (values.empty() || value != values.back()) {
      times.push_back(detail::plus(origin, static_cast<Time>(static_cast<double>(part) * width)));
      values.push_back(value);
    }
  }
  Steps steps;
  steps.add(times, values);
  return steps;
}

/// Records say nothing of the tasks that were dropped, but the totals do.
Steps queue_from_totals(const RunIndex& run) {
  Steps steps;
  for (const Occupancy& totals : run.occupancy()) {
    const auto value = static_cast<double>(totals.queued);
    steps.add({&totals.from, 1}, {&value, 1});
  }
  return steps;
}

/// Adds the times in which any of a unit's lanes is busy, and every task's time in the queue.
void add_unit(const Unit& unit, Time origin, Curve& busy, Curve& queued) {
  using Rest = std::span<const TaskRecord>;
  const auto starts_later = [](Rest a, Rest b) { return a[0].started > b[0].started; };
  std::priority_queue<Rest, std::vector<Rest>, decltype(starts_later)> rests;
  for (const WorkerLane* lane : unit.lanes) {
    if (!lane->tasks.items().empty()) {
      rests.push(lane->tasks.items());
    }
  }
  while (!rests.empty()) {
    const Time from = rests.top()[0].started;
    Time to = from;
    while (!rests.empty() && rests.top()[0].started <= to) {
      Rest rest = rests.top();
      rests.pop();
      for (; !rest.empty() && rest[0].started <= to; rest = rest.subspan(1)) {
        to = std::max(to, rest[0].ended);
        queued.add(rest[0].submitted - origin, rest[0].ended - origin);
      }
      if (!rest.empty()) {
        rests.push(rest);
      }
    }
    busy.add(from - origin, to - origin);
  }
}

}  // namespace

Load measure_load(const RunIndex& run) {
  const std::size_t tasks = run.task_count();
  const std::size_t bins = std::bit_ceil(
      std::max({std::min(16 * tasks, bins_of_small_run), tasks / tasks_a_bin, estimated_parts}));
  Curve busy{bins, run.last()};
  Curve queued = busy;
  for (const Unit& unit : run.units()) {
    add_unit(unit, run.origin(), busy, queued);
  }
  const auto steps = [&](const Curve& curve) {
    return steps_of(curve.bin_means(), run.origin(), curve.width());
  };
  return {steps(busy), run.gaps().empty() ? steps(queued) : queue_from_totals(run)};
}

Load estimate_load(const RunIndex& run) {
  std::vector<double> running(estimated_parts);
  for (const KindTotals& kind : run.kinds()) {
    std::ranges::transform(running, kind.running.means(run.last(), estimated_parts),
                           running.begin(), std::plus{});
  }
  const double width = static_cast<double>(run.last()) / estimated_parts;
  return {steps_of(running, run.origin(), width),
          run.gaps().empty()
              ? steps_of(run.queued().means(run.last(), estimated_parts), run.origin(), width)
              : queue_from_totals(run)};
}

}  // namespace cagtp::trace
