#include "engine/algorithms/probes/model.hpp"

#include <algorithm>
#include <cmath>

#include "engine/harness/trial_runner.hpp"

namespace cagtp::probes {
namespace {

/// A fit doubles its run until that lasts this long, so that the start does not hide the slope.
constexpr double long_enough = 1.5e-3;
constexpr std::uint32_t most_tasks = 1U << 17U;
constexpr std::uint32_t doublings = 4;  // from there to the run that shows the growth

/// Longer than any mode needs to issue a task to each lane, so that only the gap is left.
double reference_length(const Model& model) {
  return std::clamp(2 * model.per_task * model.lanes, 10e-6, 1e-3);
}

/// time(n, nanoseconds) runs n tasks of that length.
Model fit(std::uint32_t lanes, bool can_work,
          const std::function<double(std::uint32_t, std::uint32_t)>& time) {
  const std::uint32_t few = std::max(lanes, 32U);
  const double few_time = time(few, 0);
  std::uint32_t many = 8 * few;
  double many_time = 0;
  while ((many_time = time(many, 0)) < long_enough && many < most_tasks) {
    many *= 2;
  }
  Model model{
      .per_task = std::max(0.0, many_time - few_time) / (many - few), .knee = many, .lanes = lanes};
  model.start = std::max(0.0, few_time - few * model.per_task);
  const std::uint32_t large = many << doublings;
  model.growth = std::max(0.0, (time(large, 0) - model.start) / large - model.per_task) / doublings;
  if (can_work) {
    constexpr std::uint32_t waves = 64;
    const double length = reference_length(model);
    const double total = time(waves * lanes, nanoseconds_of(length * 1e6));
    model.gap = std::max(0.0, (total - model.start) / waves - length);
  }
  return model;
}

}  // namespace

double time_plan(Executor& executor, const Device& device, bool build_timed,
                 const std::function<void(Plan&)>& build) {
  Plan plan{device};
  std::vector<double> seconds;
  double total = 0;
  for (int repeat = 0; repeat < 8 && (repeat < 2 || total < 0.02); ++repeat) {
    if (build_timed || repeat == 0) {
      plan.clear();
    }
    if (!build_timed && repeat == 0) {
      build(plan);
      executor.prepare(plan);
    }
    executor.wake();
    const trace::Time began = trace::now();
    if (build_timed) {
      build(plan);
    }
    executor.run(plan);
    seconds.push_back(static_cast<double>(trace::now() - began) * 1e-9);
    total += seconds.back();
  }
  executor.rest();
  seconds.erase(seconds.begin());  // the warm-up
  return median(seconds);
}

std::uint32_t lanes_of(const Executor& executor, const Device& device, int sms) {
  if (executor.describe().pool && sms > 0) {
    return static_cast<std::uint32_t>(sms * static_cast<int>(device.processors().size()));
  }
  return static_cast<std::uint32_t>(
      std::min(executor.concurrency_limit().value_or(device.sms()), device.sms()));
}

double Model::seconds(std::uint64_t tasks, double length) const {
  const std::uint64_t waves = (tasks + lanes - 1) / lanes;
  const auto count = static_cast<double>(tasks);
  const double grown = growth * std::max(0.0, std::log2(count / knee));
  // On one lane nothing overlaps, so what large plans cost more is added to each long task too.
  const double working =
      length > 0 ? static_cast<double>(waves) * (length + gap + (lanes == 1 ? grown : 0)) : 0;
  return start + std::max(count * (per_task + grown), working);
}

Model fit_dispatch(Executor& executor, const Device& device, const Batches& batches,
                   std::uint32_t lanes) {
  return fit(lanes, batches.work(), [&](std::uint32_t tasks, std::uint32_t nanoseconds) {
    return time_plan(executor, device, true,
                     [&](Plan& plan) { batches.add(plan, 0, tasks, nanoseconds, nullptr); });
  });
}

Model fit_chain(Executor& executor, const Device& device, bool build_timed) {
  return fit(1, true, [&](std::uint32_t tasks, std::uint32_t nanoseconds) {
    return time_plan(executor, device, build_timed,
                     [&](Plan& plan) { add_chain(plan, 0, tasks, nanoseconds, nullptr); });
  });
}

}  // namespace cagtp::probes
