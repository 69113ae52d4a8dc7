#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace cagtp::detail {

/// Wakes threads that wait for news. Read `count`, look for the news, then `wait`: a `notify`
/// between the first step and the last is never missed. It costs one atomic while nobody sleeps.
class EventCount {
 public:
  [[nodiscard]] std::uint32_t count() const { return count_.load(); }

  void notify() {
    count_.fetch_add(1);
    if (sleepers_.load() > 0) {
      const std::lock_guard lock{mutex_};
      changed_.notify_all();
    }
  }

  void wait(std::uint32_t seen, std::chrono::nanoseconds limit) {
    std::unique_lock lock{mutex_};
    sleepers_.fetch_add(1);
    changed_.wait_for(lock, limit, [&] { return count_.load() != seen; });
    sleepers_.fetch_sub(1);
  }

 private:
  // The counts are polled, so they lie in the middle, away from neighbouring objects.
  std::mutex mutex_;
  std::atomic<std::uint32_t> count_{0};
  std::atomic<int> sleepers_{0};
  std::condition_variable changed_;
};

}  // namespace cagtp::detail
