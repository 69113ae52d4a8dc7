#include "engine/pool/host/stages.hpp"

#include <algorithm>

namespace cagtp::detail {
namespace {

/// Every lane looks at every batch.
constexpr std::size_t most_batches = 1024;

/// The first batch of each stage, and the end. Empty unless every batch waits for all the batches
/// of the stage before its own, so that the line adds no dependency to the plan's.
std::vector<std::uint32_t> stage_bounds(const PlanData& plan) {
  const auto predecessors = plan.batch_predecessors();
  std::vector<std::uint32_t> bounds{0, 0};
  for (std::uint32_t batch = 0; batch < predecessors.size(); ++batch) {
    const auto& own = predecessors[batch];
    if (std::ranges::any_of(own, [&](std::uint32_t other) { return other >= bounds.back(); })) {
      bounds.push_back(batch);
    }
    const std::uint32_t previous = bounds[bounds.size() - 2];
    if (std::ranges::count_if(own, [&](std::uint32_t other) { return other >= previous; }) !=
        bounds.back() - previous) {
      return {};
    }
  }
  bounds.erase(bounds.begin());
  bounds.push_back(static_cast<std::uint32_t>(predecessors.size()));
  return bounds;
}

bool is_plain(const PlanData& plan, const PreparedPlan& prepared, const Routes& routes) {
  for (std::size_t b = 0; b < plan.batches.size(); ++b) {
    const Batch& batch = plan.batches[b];
    if (batch.type == nullptr || batch.count == 0 || batch.completion_queue != no_queue ||
        batch.priority != Priority::normal ||
        routes.eligible(prepared.works[b].kind, batch.affinity).size() != routes.workers()) {
      return false;
    }
  }
  return std::ranges::all_of(plan.dependencies, [&](const Dependency& dependency) {
    const auto is_whole = [&](Step step) {
      return step.task == Step::whole || plan.batches[step.batch].count == 1;
    };
    return is_whole(dependency.earlier) && is_whole(dependency.later);
  });
}

}  // namespace

std::vector<Stage> stages_of(const PlanData& plan, const PreparedPlan& prepared,
                             const Routes& routes) {
  if (routes.policy() != Policy::least_loaded || plan.batches.size() > most_batches ||
      !is_plain(plan, prepared, routes)) {
    return {};
  }
  const std::vector<std::uint32_t> bounds = stage_bounds(plan);
  if (bounds.size() < (plan.rounds > 1 ? 2 : 3)) {
    return {};
  }
  std::vector<Stage> stages(plan.batches.size());
  std::uint32_t tokens = 0;
  std::uint32_t lanes = 0;
  for (std::size_t s = 0; s + 1 < bounds.size(); ++s) {
    std::uint32_t width = 0;
    for (std::uint32_t b = bounds[s]; b < bounds[s + 1]; ++b) {
      stages[b] = {.next = static_cast<std::uint32_t>((b + 1) % stages.size() + 1),
                   .before = tokens,
                   .first_lane = width};
      width += std::min(plan.batches[b].count, routes.workers());
    }
    tokens += width;
    lanes = std::max(lanes, width);
  }
  // Batches that would share lanes balance better through the queue.
  const std::uint32_t period = tokens + (plan.flag != nullptr ? 1 : 0);
  if (lanes < 2 || lanes > routes.workers() || std::uint64_t{period} * plan.rounds >= UINT32_MAX) {
    return {};
  }
  for (Stage& stage : stages) {
    stage.period = period;
    stage.lanes = lanes;
  }
  return stages;
}

}  // namespace cagtp::detail
