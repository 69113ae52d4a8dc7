#include "engine/algorithms/probes/probes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/launches/launches.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::probes {
namespace {

/// From the difference between a long launch and one twice as long. One task leaves a few of an
/// SM's issue slots empty, so each SM gets several: a task's length is its share of a full SM.
double steps_a_nanosecond(const Processor& gpu) {
  constexpr std::uint32_t steps = 10'000;
  constexpr std::size_t tasks_a_sm = 8;
  const Device whole = cuda(gpu.ordinal);
  const auto grid = open_launches(Standard::grid, whole, work_tasks());
  const auto best_time = [&](std::uint32_t count) {
    Plan plan;
    plan.add(tasks_a_sm * static_cast<std::size_t>(whole.sms()), kernels::Work{{}, count, 0});
    trace::Time best = INT64_MAX;
    for (int repeat = 0; repeat < 5; ++repeat) {
      const trace::Time began = trace::now();
      grid->run(plan);
      best = std::min(best, trace::now() - began);
    }
    return best;
  };
  const trace::Time twice = best_time(2 * steps);
  return tasks_a_sm * steps /
         static_cast<double>(std::max<trace::Time>(twice - best_time(steps), 1));
}

}  // namespace

Batches::Batches(const Device& device, bool work) : work_{work} {
  const auto gpu = std::ranges::find_if(device.processors(), &Processor::gpu);
  if (work && gpu != device.processors().end()) {
    steps_a_nanosecond_ = steps_a_nanosecond(*gpu);
  }
}

Step Batches::add(Plan& plan, std::uint32_t first, std::uint32_t count, std::uint32_t nanoseconds,
                  std::uint32_t* cells, BatchOptions options) const {
  options.even = true;
  const auto empty = [=](std::size_t i) {
    return kernels::Empty{cells, first + static_cast<std::uint32_t>(i)};
  };
  if (!work_) {
    return plan.generate(count, empty, options);
  }
  const auto steps = static_cast<std::uint32_t>(std::llround(nanoseconds * steps_a_nanosecond_));
  return plan.generate(
      count, [=](std::size_t i) { return kernels::Work{empty(i), steps, nanoseconds}; }, options);
}

void add_chain(Plan& plan, std::uint32_t first, std::uint32_t count, std::uint32_t nanoseconds,
               std::uint32_t* cells) {
  Step previous;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Step link = plan.add(chain_link(first + i, nanoseconds, cells));
    if (i > 0) {
      plan.order(previous, link);
    }
    previous = link;
  }
}

std::string first_difference(std::span<const std::uint32_t> found,
                             std::span<const std::uint32_t> expected) {
  const auto [ours, theirs] = std::ranges::mismatch(found, expected);
  if (ours == found.end()) {
    return {};
  }
  return fmt::format(
      "Cell {} holds {} where {} belongs: a task ran twice, never, or before what it waits for.",
      ours - found.begin(), *ours, *theirs);
}

}  // namespace cagtp::probes
