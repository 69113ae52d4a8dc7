#include "engine/profiler/analysis/coverage.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/index/occupancy.hpp"

namespace cagtp::trace::detail {
namespace {

/// When some task had been handed over and had not ended.
Coverage in_flight(const Question& question, const Waits& waits) {
  Coverage coverage;
  for (std::size_t lane = 0; lane < question.run.lanes().size(); ++lane) {
    for (const TaskRecord& task : waits.tasks(lane)) {
      coverage.add(std::min(task.submitted, task.started), task.ended);
    }
  }
  coverage.close();
  return coverage;
}

}  // namespace

CriticalPath critical_path(const Question& question, const Waits& waits) {
  const RunIndex& run = question.run;
  CriticalPath path{.running_by_kind = std::vector<Time>(run.kinds().size())};
  const TaskRecord* task = nullptr;
  Time work = 0;
  for (const WorkerLane& lane : run.lanes()) {
    const auto tasks = question.within(lane.tasks);
    if (!tasks.empty() && (task == nullptr || tasks.back().ended > task->ended)) {
      task = &tasks.back();
    }
    work = plus(work, lane.tasks.busy_within(question.from, question.to));
  }
  path.work_bound = work / static_cast<Time>(std::max<std::size_t>(worker_count(run), 1));

  const Coverage flying = in_flight(question, waits);
  while (task != nullptr && !question.stop.stop_requested()) {
    path.tasks.push_back(*task);
    if (is_spawned(*task)) {
      path.cut_short = true;
      break;
    }
    const TaskRecord* cause = waits.cause_of(*task);
    // A host that hands over a task while nothing is in flight has probably waited for the last.
    const Time handed = std::min(task->submitted, task->started);
    const bool by_host = cause == nullptr && flying.within(plus(handed, -1), handed) == 0 &&
                         flying.within(question.from, handed) > 0;
    cause = by_host ? waits.last_ended(handed) : cause;
    if (cause == nullptr || cause->started >= task->started || cause->ended <= question.from) {
      break;
    }
    path.inferred = path.inferred || by_host || !waits.recorded() || is_spawned(*cause);
    task = cause;
  }
  std::ranges::reverse(path.tasks);

  Time reached = path.tasks.empty() ? 0 : std::max(path.tasks.front().started, question.from);
  for (const TaskRecord& step : path.tasks) {
    const Time started = std::max(step.started, reached);
    const Time ran = elapsed(started, std::min(step.ended, question.to));
    path.between += started - reached;
    path.running += ran;
    path.running_by_kind[step.kind] += ran;
    reached = started + ran;
  }
  path.chain_bound = std::max(path.running, question.scope.range ? 0 : waits.longest_chain());
  return path;
}

}  // namespace cagtp::trace::detail
