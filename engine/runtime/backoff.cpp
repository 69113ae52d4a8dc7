#include "engine/runtime/backoff.hpp"

#include <algorithm>
#include <thread>

#include "engine/runtime/device.hpp"

namespace cagtp::detail {
namespace {

using namespace std::chrono_literals;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

/// On a crowded machine a thread that yields loses its core for whole time slices, and no notify
/// brings it back. One that sleeps is woken at once. So after a slow yield it sleeps for a while.
thread_local trace::Time crowded_until = 0;

void yield_from(trace::Time time) {
  std::this_thread::yield();
  if (const trace::Time lost = trace::now() - time; lost > 1'000'000) {
    crowded_until = time + std::min<trace::Time>(50 * lost, 1'000'000'000);
  }
}

}  // namespace

void Backoff::pause(EventCount& events, std::uint32_t seen) {
  static const bool cores_to_spare = cpu().sms() >= 4;
  if (++turns_ <= free_turns) {
    relax();
    return;
  }
  latest_ = trace::now();
  if (turns_ == free_turns + 1) {
    since_ = latest_;
  }
  if (what_ == For::gpu && cores_to_spare && waited() < 100ms) {
    // A thread that this one has just woken may have been put on the same core.
    turns_ % 256 == 0 ? std::this_thread::yield() : relax();
  } else if (what_ == For::gpu && waited() < 1ms) {
    std::this_thread::yield();
  } else if (what_ == For::thread && waited() < 100us && latest_ > crowded_until) {
    yield_from(latest_);
  } else if (what_ == For::gpu) {
    events.wait(seen, std::clamp<std::chrono::nanoseconds>(waited() / 256, 50us, 2ms));
  } else {
    events.wait(seen, 20ms);
  }
}

}  // namespace cagtp::detail
