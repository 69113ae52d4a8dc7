#include "engine/launches/cuda/launch_plan.hpp"

#include <algorithm>

#include "engine/launches/body_traits.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {

LaunchPlan::LaunchPlan(const PlanData& plan, const TaskSet& tasks, Standard mode, int ordinal) {
  bool reads_descriptors = false;
  bool fails = false;
  bool noticed = plan.rounds > 1 || !plan.dependencies.empty();
  launches_.reserve(plan.batches.size());
  for (const Batch& batch : plan.batches) {
    Launch& launch = launches_.emplace_back();
    if (batch.type != nullptr) {
      const BodyTraits& body = body_traits(*batch.type);
      launch.kind = tasks.kind_of(*batch.type);
      launch.spawns = batch.count > 0 && !body.children.empty();
      fails = fails || body.fails;
    }
    spawns_ = spawns_ || launch.spawns;
    noticed = noticed || batch.completion_queue != no_queue;
    reads_descriptors = reads_descriptors || (batch.stride != 0 && batch.count > 1);
  }
  if (reads_descriptors && mode != Standard::streams) {
    descriptors_ =
        Allocation::copy_of(gpu_memory(ordinal), plan.descriptors.data(), plan.descriptors.size());
  }
  if (fails) {
    follow_dependencies(plan, tasks);
  }
  if (fails && noticed) {
    FailureLedger& ledger = unmarked_.emplace(plan);
    marks_ = Allocation::copy_of(gpu_memory(ordinal), &ledger.marks(), ledger.bytes());
  }
}

void LaunchPlan::follow_dependencies(const PlanData& plan, const TaskSet& tasks) {
  const auto predecessors = plan.batch_predecessors();
  const auto may_fail = [&](std::uint32_t b) {
    return launches_[b].guarded ||
           (plan.batches[b].count > 0 && body_traits(*tasks.kinds[launches_[b].kind].type).fails);
  };
  // A task that is not asked marks nothing, so either all are asked or none.
  const bool heeds = std::ranges::any_of(plan.batches, [&](const Batch& batch) {
    return batch.type == nullptr || batch.completion_queue != no_queue ||
           tasks.kinds[tasks.kind_of(*batch.type)].heeds_failure;
  });
  std::uint32_t settled = 0;  // batches whose children have run
  std::optional<std::uint32_t> latest_parent;
  const auto settle = [&] {
    if (latest_parent) {
      launches_[*latest_parent].settles = true;
      settled = *latest_parent + 1;
      latest_parent.reset();
    }
  };
  const auto is_unsettled = [&](std::uint32_t b) { return b >= settled && launches_[b].spawns; };
  for (std::uint32_t b = 0; b < launches_.size(); ++b) {
    const Batch& batch = plan.batches[b];
    launches_[b].guarded =
        heeds && (plan.rounds > 1 || std::ranges::any_of(predecessors[b], may_fail));
    if (batch.type == nullptr || std::ranges::any_of(predecessors[b], is_unsettled)) {
      settle();
    }
    if (launches_[b].spawns) {
      latest_parent = b;
      if (batch.completion_queue != no_queue) {
        settle();
      }
    }
  }
  settle();
}

std::optional<FailureLedger> LaunchPlan::failures() const {
  std::optional<FailureLedger> copy = unmarked_;
  if (copy) {
    marks_.read(0, &copy->marks(), copy->bytes());
  }
  return copy && copy->marks().any != 0 ? copy : std::nullopt;
}

void LaunchPlan::forget_failures() {
  if (unmarked_) {
    marks_.write(0, &unmarked_->marks(), unmarked_->bytes());
  }
}

}  // namespace cagtp::detail
