#pragma once

#include <chrono>
#include <cstdint>

#include "engine/runtime/event_count.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// How one thread waits: it spins at first, then sleeps.
class Backoff {
 public:
  enum class For : std::uint8_t {
    thread,  // which notifies, and may need this core
    gpu,     // which cannot notify
  };
  explicit Backoff(For what) : what_{what} {}

  /// Starts over, after progress.
  void reset() { turns_ = 0; }

  /// Waits a little, or until `events` has counted past `seen`.
  void pause(EventCount& events, std::uint32_t seen);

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
