#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/launches/failure_ledger.hpp"
#include "engine/launches/launches.hpp"

namespace cagtp::detail {

/// What every standard mode needs to launch one plan on a GPU.
class LaunchPlan {
 public:
  struct Launch {
    std::uint8_t kind = 0;
    bool spawns = false;
    bool guarded = false;  // something that it waits for can fail
    /// All that has been spawned so far runs after it. That is put off until something waits for
    /// it, so that the children of independent batches share their launches.
    bool settles = false;
  };

  LaunchPlan() = default;
  LaunchPlan(const PlanData& plan, const TaskSet& tasks, Standard mode, int ordinal);

  [[nodiscard]] const Launch& operator[](std::uint32_t batch) const { return launches_[batch]; }
  [[nodiscard]] bool spawns() const { return spawns_; }
  /// On the device, if any launch reads them there.
  [[nodiscard]] const std::byte* descriptors() const { return descriptors_.as(); }
  /// On the device. Null if a failure can change nothing else.
  [[nodiscard]] FailureMarks* marks() const { return marks_.as<FailureMarks>(); }

  /// A copy of what has been marked so far; null if nothing has.
  [[nodiscard]] std::optional<FailureLedger> failures() const;
  /// Nothing of the plan may be running.
  void forget_failures();

 private:
  void follow_dependencies(const PlanData& plan, const TaskSet& tasks);

  std::vector<Launch> launches_;
  bool spawns_ = false;
  Allocation descriptors_;
  std::optional<FailureLedger> unmarked_;
  Allocation marks_;
};

}  // namespace cagtp::detail
