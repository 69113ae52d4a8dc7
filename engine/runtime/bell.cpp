#include "engine/runtime/bell.hpp"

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

}  // namespace

void Patience::pause(Bell& bell, std::uint32_t seen) {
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
  } else if (waited() < (what_ == For::gpu ? 1000us : 100us)) {
    std::this_thread::yield();
  } else if (what_ == For::gpu) {
    bell.sleep(seen, std::clamp<std::chrono::nanoseconds>(waited() / 256, 50us, 2ms));
  } else {
    bell.sleep(seen, 20ms);
  }
}

}  // namespace cagtp::detail
