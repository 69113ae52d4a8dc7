#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "engine/pool/host/job.hpp"
#include "engine/pool/protocol/queue_board.hpp"

namespace cagtp::detail {

/// Tasks that are ready and have no worker yet: first by priority, then first come, first served.
class Lines {
 public:
  /// `count` tasks of one node, beginning with `first` and `stride` apart.
  struct Entry {
    Assignment first;
    std::uint32_t count;
    std::uint32_t stride;
    std::uint32_t taken = 0;
  };

  explicit Lines(std::uint32_t count) : lines_(count) {}

  [[nodiscard]] bool empty() const { return entries_ == 0; }

  void add(std::uint32_t line, Priority priority, const Entry& entry) {
    lines_[line].queues[static_cast<std::size_t>(priority)].push_back(entry);
    ++lines_[line].entries;
    ++entries_;
  }

  bool take(std::uint32_t line, Assignment& assignment) {
    Line& own = lines_[line];
    if (own.entries == 0) {
      return false;
    }
    auto* queue = &own.queues.back();
    while (queue->empty()) {
      --queue;
    }
    Entry& entry = queue->front();
    assignment = entry.first;
    assignment.index = entry.first.index + entry.taken * entry.stride;
    assignment.id = entry.first.id + std::uint64_t{entry.taken} * entry.stride;
    if (++entry.taken == entry.count) {
      queue->pop_front();
      --own.entries;
      --entries_;
    }
    return true;
  }

  /// Takes out the entries of cancelled jobs.
  std::vector<Entry> remove_cancelled() {
    std::vector<Entry> removed;
    for (Line& line : lines_) {
      for (auto& queue : line.queues) {
        line.entries -= std::erase_if(queue, [&](const Entry& entry) {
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
  struct Line {
    std::size_t entries = 0;
    std::array<std::deque<Entry>, priority_levels> queues;
  };
  std::vector<Line> lines_;
  std::size_t entries_ = 0;
};

}  // namespace cagtp::detail
