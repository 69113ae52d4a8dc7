#include "engine/algorithms/probes/probe_instance.hpp"

namespace cagtp::probes {

ParameterInfo tasks_parameter(std::int64_t default_value, double maximum) {
  return integer_parameter("tasks", "Tasks", default_value, {1, maximum}, "How many tasks run.");
}

ParameterInfo length_parameter(double default_us, const char* help) {
  return real_parameter("task-us", "Task length", default_us, {0, 100'000}, "µs", help);
}

ParameterInfo build_parameter(bool timed_first) {
  std::vector<std::string> choices{"timed", "beforehand"};
  if (!timed_first) {
    std::ranges::reverse(choices);
  }
  return choice_parameter("build", "Build the plan", choices,
                          "Whether describing the tasks, and turning them into a graph or a "
                          "device queue's image, is part of the time.");
}

void ProbeInstance::reset(Executor& executor, Purpose purpose) {
  purpose_ = purpose;
  done_ = 0;
  const bool checked = purpose == Purpose::check;
  cells_ = checked ? Buffer<std::uint32_t>{setup_.device, seed_cells()} : Buffer<std::uint32_t>{};
  if (size_.build_timed || purpose == Purpose::step) {
    // What an earlier executor made of the plan is torn down now, not on this one's clock.
    plan_.clear();
    built_for_timing_ = false;
    return;
  }
  if (checked || !built_for_timing_) {
    plan_.clear();
    build(plan_, 0, size_.units);
    built_for_timing_ = !checked;
  }
  executor.prepare(plan_);
}

bool ProbeInstance::advance(Executor& executor) {
  const bool stepped = purpose_ == Purpose::step;
  const std::uint32_t count =
      std::min(size_.units - done_, stepped ? size_.units_a_step : size_.units);
  if (size_.build_timed || stepped) {
    plan_.clear();
    build(plan_, done_, count);
  }
  executor.run(plan_);
  done_ += count;
  return done_ < size_.units;
}

std::vector<std::uint32_t> ProbeInstance::seed_cells() const {
  return std::vector<std::uint32_t>(size_.tasks);
}

std::vector<std::uint32_t> ProbeInstance::expected_cells() const {
  std::vector<std::uint32_t> marks(size_.tasks);
  for (std::uint32_t i = 0; i < marks.size(); ++i) {
    marks[i] = kernels::mark_of(i);
  }
  return marks;
}

Outcome ProbeInstance::check() {
  return {.tasks = size_.tasks, .problem = first_difference(cells_.read(), expected_cells())};
}

}  // namespace cagtp::probes
