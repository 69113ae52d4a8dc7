#include "engine/profiler/analysis/answers.hpp"

#include <iterator>

#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/collectives.hpp"

namespace cagtp::trace {
namespace {

/// A pool's kernel stays for a while after its run has ended, and that time is nobody's loss.
Time length_of(const RunIndex& run) {
  const std::optional<RunEnd>& end = run.end();
  if (!end || run.task_count() == 0) {
    return std::max<Time>(run.last(), 0);
  }
  Time last = end->time;
  for (const WorkerLane& lane : run.lanes()) {
    last = lane.tasks.items().empty() ? last : std::max(last, lane.tasks.items().back().ended);
  }
  return detail::elapsed(run.origin(), last);
}

}  // namespace

Answers analyse(const RunIndex& run, const Scope& scope, const std::stop_token& stop) {
  const Time last = length_of(run);
  Range range = scope.range.value_or(Range{0, last});
  range.from = std::clamp<Time>(range.from, 0, last);
  range.to = std::clamp(range.to, range.from, last);
  const detail::Question question{run, scope, run.origin() + range.from, run.origin() + range.to,
                                  stop};

  Answers answers{.range = range,
                  .cycles = run.begin().cycles,
                  .inferred = run.dependencies().empty(),
                  .launches = detail::launch_gaps(question),
                  .gpus = detail::gpu_times(question),
                  .launchers = detail::launchers(question),
                  .collectives = detail::collectives(question)};
  // With many names these are the largest, so they come after the others have let go of theirs.
  answers.distributions = detail::distributions(question);
  std::uint64_t tasks = 0;
  for (const WorkerLane& lane : run.lanes()) {
    tasks += question.within(lane.tasks).size();
  }
  if (run.task_count() > 0 && tasks <= Answers::most_tasks && !stop.stop_requested()) {
    const Waits waits{run, question.from, question.to, stop};
    answers.inferred = !waits.recorded();
    const CriticalPath& path = answers.path.emplace(detail::critical_path(question, waits));
    answers.workers = detail::workers_time(question, waits, path);
  }
  answers.findings = detail::findings(question, answers);
  return answers;
}

Spans for_analysis(const Spans& spans) {
  Spans lean{.run = spans.run, .names = spans.names, .spans = spans.spans};
  for (const Arguments& arguments : spans.arguments) {
    std::ranges::copy_if(
        arguments, std::back_inserter(lean.arguments.emplace_back()), [](const Argument& argument) {
          return argument.name == detail::category_argument || argument.name == group_argument;
        });
  }
  return lean;
}

}  // namespace cagtp::trace
