#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

#include "engine/pool/pool_base.hpp"

/// The kernels of an ordinary CUDA program, to run beside a pool. Their file is compiled with a
/// default stream per thread.
namespace cagtp::test {

/// Writes `value` to all `count` words, after `delay_ns`.
void launch_fill(cudaStream_t stream, std::uint32_t* words, std::uint32_t count,
                 std::uint32_t value, std::uint64_t delay_ns = 0);

/// Multiplies a word by 3 and adds `amount`, as the task Add does. Each block needs a whole SM, and
/// holds it until the pinned word `until` is set, if there is one.
void launch_hog(cudaStream_t stream, int blocks, std::uint32_t* word, std::uint32_t amount,
                const int* until = nullptr);

/// A kernel that nothing else launches, so that the first call loads it.
void launch_unloaded(cudaStream_t stream);

/// Counts the words that do not hold `value`.
struct Expect {
  static constexpr auto name = "expect";
  static constexpr bool writes_host_memory = false;
  const std::uint32_t* words;
  std::uint32_t* wrong;
  std::uint32_t count;
  std::uint32_t value;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
};

/// Declares nothing about host memory.
struct Write {
  static constexpr auto name = "write";
  std::uint32_t* words;  // 128 for each task
  std::uint32_t value;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const {
    words[block.index() * 128 + block.thread()] = value;
  }
};

/// Expect, Write, Add, Gate and Countdown.
TaskSet neighbour_tasks();

/// A late fill on this thread's default stream, and then a task that names no stream.
Handle fill_and_submit_per_thread(PoolBase& pool, std::uint32_t* words, const Expect& task);

}  // namespace cagtp::test
