#include "engine/profiler/analysis/answers.hpp"

#include <iterator>
#include <utility>

#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/collectives.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace {
namespace {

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

void take_findings(Answers& whole, Answers of_steps) {
  whole.repetition = of_steps.repetition;
  // The list of idle gaps is a table, and so of the whole run like the others.
  if (of_steps.launches && whole.launches) {
    of_steps.launches->idle = std::move(whole.launches->idle);
    of_steps.launches->idle_count = whole.launches->idle_count;
    of_steps.launches->idle_time = whole.launches->idle_time;
    whole.launches = std::move(of_steps.launches);
  }
  whole.findings = std::move(of_steps.findings);
}

}  // namespace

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

Answers analyse(const RunIndex& run, const Scope& scope, const std::stop_token& stop) {
  Answers answers = answer(run, scope, stop, {});
  const bool of_program = answers.launches && run.task_count() == 0 && !scope.range;
  if (!of_program || stop.stop_requested()) {
    return answers;
  }
  // Whoever marked steps has chosen what to profile, and a loop within them is no step.
  if (const std::uint64_t stated = detail::stated_steps(answers.distributions); stated > 0) {
    answers.step_work =
        detail::without_surroundings({stated, true, answers.range.length(), answers.distributions});
    return answers;
  }
  const auto steps = detail::repetition(run);
  if (!steps) {
    return answers;
  }
  const bool comparable = steps->kernels > 1 && steps->most_of_the_time;
  const Scope of_steps{steps->range, scope.unit};
  StepWork work{steps->steps, false, steps->range.length()};
  if (has_start_up(*steps)) {
    Answers judged = answer(run, of_steps, stop, steps);
    work.distributions = std::exchange(judged.distributions, {});
    take_findings(answers, std::move(judged));
    answers.findings.push_back(detail::repetition_finding(*steps));
  } else if (comparable) {
    work.distributions = detail::distributions(
        {run, of_steps, run.origin() + steps->range.from, run.origin() + steps->range.to, stop});
  }
  if (comparable) {
    answers.step_work = detail::without_surroundings(std::move(work));
  }
  return answers;
}

Spans for_analysis(const Spans& spans) {
  static constexpr auto read = std::to_array<std::string_view>(
      {detail::category_argument, group_argument, argument::grid, argument::resident_blocks,
       argument::operator_name, argument::ranges, argument::node, argument::end,
       argument::watching_cost, argument::stack, argument::pageable});
  Spans lean{.run = spans.run, .names = spans.names, .spans = spans.spans};
  for (const Arguments& arguments : spans.arguments) {
    std::ranges::copy_if(
        arguments, std::back_inserter(lean.arguments.emplace_back()),
        [](const Argument& argument) { return std::ranges::count(read, argument.name) != 0; });
  }
  return lean;
}

}  // namespace cagtp::trace
