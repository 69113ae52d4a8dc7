#pragma once

#include <chrono>
#include <cstdint>

#include "kernels/task.hpp"

namespace cagtp::kernels::sparse {

/// When a job ended, in nanoseconds on the timer of the processor that ended it.
struct Stamp {
  std::uint64_t time;
  int processor;

  [[nodiscard]] CAGTP_HOST_DEVICE static Stamp now(int processor) {
#if defined(__CUDA_ARCH__)
    std::uint64_t time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return {time, processor};
#else
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
    return {static_cast<std::uint64_t>(time.count()), processor};
#endif
  }
};

/// By all threads of a task, after their last result.
template <class Block>
CAGTP_HOST_DEVICE void stamp_end(Block& block, Stamp* ended) {
  block.sync();
  if (block.thread() == 0) {
    *ended = Stamp::now(block.processor());
  }
}

}  // namespace cagtp::kernels::sparse
