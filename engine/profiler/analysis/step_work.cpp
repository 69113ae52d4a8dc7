#include <algorithm>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace::detail {
namespace {

bool marks_a_step(const Distribution& each) {
  return each.category == Span::Category::range && each.name.starts_with("ProfilerStep#");
}

}  // namespace

Time kernel_time(const std::vector<Distribution>& distributions) {
  Time time = 0;
  for (const Distribution& each : distributions) {
    time = plus(time, each.category == Span::Category::kernel ? each.total : 0);
  }
  return time;
}

std::optional<StepWork> step_work(const RunIndex& run, const Answers& answers,
                                  const std::optional<Repetition>& found,
                                  const std::stop_token& stop) {
  StepWork work{.steps = static_cast<std::uint64_t>(
                    std::ranges::count_if(answers.distributions, marks_a_step)),
                .stated = true};
  if (work.steps > 0) {
    work.length = answers.range.length();
    work.distributions = answers.distributions;
  } else if (found && found->kernels > 1) {
    const Scope scope{found->range};
    work = {found->steps, false, found->range.length(),
            distributions({run, scope, run.origin() + found->range.from,
                           run.origin() + found->range.to, stop})};
    // A loop that has less than half of the work may be the warm-up, or a part of the true step.
    if (kernel_time(work.distributions) < kernel_time(answers.distributions) / 2) {
      return std::nullopt;
    }
  } else {
    return std::nullopt;
  }
  // What surrounds the steps is no part of one.
  std::erase_if(work.distributions, [&](const Distribution& each) {
    return marks_a_step(each) ||
           (each.category && !on_stream(*each.category) && 2 * each.count < work.steps);
  });
  return work;
}

}  // namespace cagtp::trace::detail
