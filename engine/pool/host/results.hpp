#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "engine/pool/host/job.hpp"
#include "engine/runtime/executor.hpp"

namespace cagtp::detail {

/// What waiting threads read without taking the scheduler's lock.
class Results {
 public:
  /// Submitted jobs that are not yet over. A job's completions and blame are here before it ends.
  std::atomic<std::size_t> pending{0};

  void add_completion(int queue, const Completion& completion) {
    const std::lock_guard lock{mutex_};
    queues_[queue].push_back(completion);
  }

  std::optional<Completion> take_completion(int queue) {
    const std::lock_guard lock{mutex_};
    auto& waiting = queues_[queue];
    if (waiting.empty()) {
      return std::nullopt;
    }
    const Completion first = waiting.front();
    waiting.pop_front();
    return first;
  }

  void add_blame(std::shared_ptr<Blame> blame) {
    const std::lock_guard lock{mutex_};
    if (blames_.size() >= most_blames) {
      std::erase_if(blames_, [](const auto& old) { return old->told.load(); });
    }
    if (blames_.size() < most_blames) {
      blames_.push_back(std::move(blame));
    }
  }

  /// The first failure that no wait has thrown yet. It forgets the others.
  std::shared_ptr<Blame> take_blame() {
    const std::lock_guard lock{mutex_};
    for (auto& blame : std::exchange(blames_, {})) {
      if (!blame->told) {
        return blame;
      }
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t most_blames = 64;

  std::mutex mutex_;
  std::map<int, std::deque<Completion>> queues_;
  std::vector<std::shared_ptr<Blame>> blames_;
};

}  // namespace cagtp::detail
