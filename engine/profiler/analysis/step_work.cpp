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

std::uint64_t stated_steps(const std::vector<Distribution>& distributions) {
  return static_cast<std::uint64_t>(std::ranges::count_if(distributions, marks_a_step));
}

StepWork without_surroundings(StepWork work) {
  std::erase_if(work.distributions, [&](const Distribution& each) {
    return marks_a_step(each) ||
           (each.category && !on_stream(*each.category) && 2 * each.count < work.steps);
  });
  return work;
}

}  // namespace cagtp::trace::detail
