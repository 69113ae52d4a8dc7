#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/pool/options.hpp"
#include "engine/runtime/device.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp::detail {

/// One processor's part of a pool. Workers are numbered through all processors, SM by SM.
struct Share {
  std::uint32_t sms = 0;
  std::uint32_t workers_per_sm = 0;
  std::uint32_t first_worker = 0;
  [[nodiscard]] std::uint32_t workers() const { return sms * workers_per_sm; }
};

/// Which workers may run a task, and in which ready queue it waits for them. Under least-loaded
/// there is a queue for each partition; under the other policies, one for each worker.
class Routes {
 public:
  /// Throws InputError if the options do not fit the device or the tasks.
  Routes(const Device& device, const TaskSet& tasks, const PoolOptions& options);

  [[nodiscard]] const std::vector<Share>& shares() const { return shares_; }
  [[nodiscard]] std::uint32_t workers() const {
    return static_cast<std::uint32_t>(queue_of_.size());
  }
  [[nodiscard]] std::uint32_t queues() const { return queues_; }
  [[nodiscard]] std::uint32_t queue_of(std::uint32_t worker) const { return queue_of_[worker]; }
  [[nodiscard]] Policy policy() const { return policy_; }
  /// Whether plans may run in lanes.
  [[nodiscard]] bool has_lanes() const { return has_lanes_; }

  /// Throws InputError if the pool cannot honour this affinity.
  void require(Affinity affinity) const;

  /// Workers of one queue are next to each other in the result.
  [[nodiscard]] std::span<const std::uint32_t> eligible(std::uint8_t kind, Affinity affinity) const;

  /// Deals `count` tasks out by calling deal(queue, first, count, stride) for each share. Task i
  /// counts as number turn + i in the rotation through the eligible workers.
  template <class Deal>
  void split(std::uint8_t kind, Affinity affinity, std::uint64_t turn, std::uint32_t count,
             Deal deal) const {
    const auto workers = eligible(kind, affinity);
    const auto size = static_cast<std::uint32_t>(workers.size());
    if (queue_of(workers.front()) == queue_of(workers.back())) {
      deal(queue_of(workers.front()), 0, count, 1);
      return;
    }
    const auto tasks_from = [&](std::uint32_t i) { return (count - i + size - 1) / size; };
    const auto queue_at = [&](std::uint32_t i) { return queue_of(workers[(turn + i) % size]); };
    const std::uint32_t hands = std::min(count, size);
    for (std::uint32_t i = 0, first = 0; i < hands;) {
      if (policy_ != Policy::least_loaded) {
        deal(queue_at(i), i, tasks_from(i), size);
        ++i;
        continue;
      }
      // A partition's workers pool their hands.
      const std::uint32_t queue = queue_at(i);
      std::uint32_t share = 0;
      for (; i < hands && queue_at(i) == queue; ++i) {
        share += tasks_from(i);
      }
      deal(queue, first, share, 1);
      first += share;
    }
  }

 private:
  Policy policy_;
  bool has_lanes_;
  std::vector<Share> shares_;
  std::uint32_t queues_ = 0;
  std::vector<std::uint32_t> queue_of_;
  std::vector<std::uint32_t> all_workers_;
  std::vector<std::uint32_t> sm_starts_;  // first worker of each SM, then the number of workers
  std::vector<std::vector<std::uint32_t>> by_kind_;
};

}  // namespace cagtp::detail
