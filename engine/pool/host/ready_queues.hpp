#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "engine/pool/host/job.hpp"
#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {

/// Tasks that are ready and have no worker yet: first by priority, then first come, first served.
class ReadyQueues {
 public:
  /// `count` tasks of one node, beginning with `first` and `stride` apart.
  struct Entry {
    Assignment first;
    std::uint32_t count;
    std::uint32_t stride;
    std::uint32_t taken = 0;
  };

  explicit ReadyQueues(std::uint32_t count) : queues_(count) {}

  [[nodiscard]] bool empty() const { return entries_ == 0; }

  void add(std::uint32_t queue, Priority priority, const Entry& entry) {
    queues_[queue].levels[static_cast<std::size_t>(priority)].push_back(entry);
    ++queues_[queue].entries;
    ++entries_;
  }

  /// Returns a task that was taken, to be the next of its priority.
  void put_back(std::uint32_t queue, const Assignment& assignment) {
    queues_[queue].levels[static_cast<std::size_t>(assignment.work->priority)].push_front(
        {assignment, 1, 1});
    ++queues_[queue].entries;
    ++entries_;
  }

  bool take(std::uint32_t queue, Assignment& assignment) {
    Queue& own = queues_[queue];
    if (own.entries == 0) {
      return false;
    }
    auto* level = &own.levels.back();
    while (level->empty()) {
      --level;
    }
    Entry& entry = level->front();
    assignment = entry.first;
    assignment.index = entry.first.index + entry.taken * entry.stride;
    assignment.id = entry.first.id + std::uint64_t{entry.taken} * entry.stride;
    if (++entry.taken == entry.count) {
      level->pop_front();
      --own.entries;
      --entries_;
    }
    return true;
  }

  /// Takes out the entries of cancelled jobs.
  std::vector<Entry> remove_cancelled() {
    std::vector<Entry> removed;
    for (Queue& queue : queues_) {
      for (auto& level : queue.levels) {
        queue.entries -= std::erase_if(level, [&](const Entry& entry) {
          const bool cancelled = entry.first.job->cancelled;
          if (cancelled) {
            removed.push_back(entry);
          }
          return cancelled;
        });
      }
    }
    entries_ -= removed.size();
    return removed;
  }

 private:
  struct Queue {
    std::size_t entries = 0;
    std::array<std::deque<Entry>, priority_levels> levels;
  };
  std::vector<Queue> queues_;
  std::size_t entries_ = 0;
};

}  // namespace cagtp::detail
