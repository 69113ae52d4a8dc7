#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// Wakes threads that wait for news. Read `rings`, look for the news, then wait: a ring between
/// the first step and the last is never missed. Ringing costs one atomic while nobody sleeps.
class Bell {
 public:
  [[nodiscard]] std::uint32_t rings() const { return rings_.load(); }

  void ring() {
    rings_.fetch_add(1);
    if (sleepers_.load() > 0) {
      const std::lock_guard lock{mutex_};
      rung_.notify_all();
    }
  }

  void sleep(std::uint32_t seen, std::chrono::nanoseconds limit) {
    std::unique_lock lock{mutex_};
    sleepers_.fetch_add(1);
    rung_.wait_for(lock, limit, [&] { return rings_.load() != seen; });
    sleepers_.fetch_sub(1);
  }

 private:
  // The counts are polled, so they lie in the middle, away from whatever is next to the bell.
  std::mutex mutex_;
  std::atomic<std::uint32_t> rings_{0};
  std::atomic<int> sleepers_{0};
  std::condition_variable rung_;
};

/// How one thread waits: it spins at first, then sleeps.
class Patience {
 public:
  enum class For : std::uint8_t {
    thread,  // which rings the bell, and may need this core
    gpu,     // which rings no bell
  };
  explicit Patience(For what) : what_{what} {}

  /// Starts over, after progress.
  void reset() { turns_ = 0; }

  /// Waits a little, or until `bell` has rung more than `seen` times.
  void pause(Bell& bell, std::uint32_t seen);

  /// Time spent in pauses since the last reset. The first few count as none.
  [[nodiscard]] std::chrono::nanoseconds waited() const {
    return std::chrono::nanoseconds{turns_ > free_turns ? latest_ - since_ : 0};
  }

 private:
  static constexpr std::uint64_t free_turns = 16;  // made without a look at the clock

  For what_;
  std::uint64_t turns_ = 0;
  trace::Time since_ = 0;
  trace::Time latest_ = 0;
};

}  // namespace cagtp::detail
