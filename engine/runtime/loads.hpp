#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// Sums what workers did, interval by interval.
class Loads {
 public:
  void add(const trace::TaskRecord& task) {
    add({task.ended - task.started, 1, task.worker, task.sm, task.device, task.kind});
  }

  void add(const trace::WorkerLoad& load) { count(load); }

  /// Ends the interval at `until`. The tasks that still run count up to there, and the next
  /// interval takes that off their length.
  std::vector<trace::WorkerLoad> take(std::vector<trace::WorkerLoad> running = {},
                                      trace::Time until = 0) {
    for (trace::WorkerLoad& task : running) {
      task.busy = std::max<trace::Time>(until - task.running_since, 0);
      task.kind = task.running_kind;
      trace::WorkerLoad& total = count(task);
      total.running_kind = task.running_kind;
      total.running_since = task.running_since;
    }
    std::vector<trace::WorkerLoad> loads;
    for (const auto& [key, worker] : std::exchange(workers_, {})) {
      const auto& [total, by_kind] = worker;
      loads.push_back(total);
      loads.back().kind =
          static_cast<std::uint8_t>(std::ranges::max_element(by_kind) - by_kind.begin());
    }
    std::ranges::sort(loads, {},
                      [](const auto& load) { return std::pair{load.device, load.worker}; });
    for (trace::WorkerLoad& task : running) {
      task.busy = -task.busy;
      count(task);
    }
    return loads;
  }

 private:
  trace::WorkerLoad& count(const trace::WorkerLoad& load) {
    auto& [total, by_kind] = workers_[(std::uint32_t{load.device} << 16U) | load.worker];
    by_kind.resize(std::max<std::size_t>(by_kind.size(), load.kind + 1U));
    by_kind[load.kind] += load.busy + 1;
    total = {total.busy + load.busy, total.tasks + load.tasks, load.worker, load.sm, load.device};
    return total;
  }

  std::unordered_map<std::uint32_t, std::pair<trace::WorkerLoad, std::vector<trace::Time>>>
      workers_;
};

}  // namespace cagtp::detail
