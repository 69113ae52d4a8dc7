#include "engine/profiler/analysis/answers.hpp"

#include <iterator>

#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/collectives.hpp"
#include "engine/trace/argument_names.hpp"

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

/// With `steps` as the scope, it leaves out what no finding reads.
Answers answer(const RunIndex& run, const Scope& scope, const std::stop_token& stop,
               const std::optional<Repetition>& steps) {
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
                  .launchers = steps ? Launchers{} : detail::launchers(question),
                  .collectives = detail::collectives(question),
                  .blocks = detail::kernel_blocks(question),
                  .counters = steps ? CounterMeans{} : detail::counter_means(question),
                  .repetition = steps};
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

/// Worth judging apart, if the rest would colour the findings.
bool has_start_up(const Repetition& steps) {
  return steps.range.length() < steps.whole.length() - steps.whole.length() / 10;
}

}  // namespace

Answers analyse(const RunIndex& run, const Scope& scope, const std::stop_token& stop) {
  Answers answers = answer(run, scope, stop, {});
  const bool of_program = answers.launches && run.task_count() == 0 && !scope.range;
  if (!of_program || stop.stop_requested()) {
    return answers;
  }
  const auto steps = detail::repetition(run);
  answers.step_work = detail::step_work(run, answers, steps, stop);
  // Whoever marked steps has chosen what to profile, and a loop within them is no step.
  if (steps && has_start_up(*steps) && !(answers.step_work && answers.step_work->stated)) {
    Answers judged = answer(run, {steps->range, scope.unit}, stop, steps);
    answers.repetition = steps;
    // The list of idle gaps is a table, and so of the whole run like the others.
    if (judged.launches && answers.launches) {
      judged.launches->idle = std::move(answers.launches->idle);
      judged.launches->idle_count = answers.launches->idle_count;
      judged.launches->idle_time = answers.launches->idle_time;
      answers.launches = std::move(judged.launches);
    }
    answers.findings = std::move(judged.findings);
    answers.findings.push_back(detail::repetition_finding(*steps));
  }
  return answers;
}

Spans for_analysis(const Spans& spans) {
  static constexpr auto read = std::to_array<std::string_view>(
      {detail::category_argument, group_argument, argument::grid, argument::resident_blocks,
       argument::operator_name, argument::ranges, argument::node, argument::end,
       argument::watching_cost});
  Spans lean{.run = spans.run, .names = spans.names, .spans = spans.spans};
  for (const Arguments& arguments : spans.arguments) {
    std::ranges::copy_if(
        arguments, std::back_inserter(lean.arguments.emplace_back()),
        [](const Argument& argument) { return std::ranges::count(read, argument.name) != 0; });
  }
  return lean;
}

}  // namespace cagtp::trace
