#pragma once

#include <cstdint>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/runtime/cuda/block.cuh"

namespace cagtp::detail {

/// What a task sees of its block in a standard launch.
template <int Threads>
class LaunchBlock : public BlockBase<Threads, Threads> {
 public:
  __device__ explicit LaunchBlock(const LaunchArguments& arguments)
      : BlockBase<Threads, Threads>{arguments.first_index + blockIdx.x,
                                    static_cast<int>(sm_label())},
        arguments_{arguments} {}

  [[nodiscard]] __device__ static constexpr int processor() { return 0; }

  template <Task Child>
  __device__ void spawn(const Child& /*task*/) {
    fail("it spawns tasks, which only a pool can run");
  }

  __device__ void fail(const char* reason, std::int64_t value = no_value) {
    failed_ = true;
    if (atomicExch(arguments_.failure_claim, 1) != 0) {
      return;
    }
    LaunchReplies& replies = *arguments_.replies;
    replies.batch = arguments_.batch;
    replies.index = this->index();
    replies.submission = arguments_.submission;
    replies.value = value;
    replies.kind = arguments_.kind;
    std::size_t length = 0;
    for (; length + 1 < sizeof replies.reason && reason[length] != 0; ++length) {
      replies.reason[length] = reason[length];
    }
    replies.reason[length] = 0;
    __threadfence_system();
    replies.failed = 1;
    __threadfence_system();
  }

  [[nodiscard]] __device__ bool failed() const { return failed_; }

 private:
  const LaunchArguments& arguments_;
  bool failed_ = false;
};

__device__ inline void log_block(const LaunchArguments& arguments, std::uint64_t started,
                                 bool failed) {
  const std::uint64_t ended = global_timer();
  StampLog& log = *arguments.log;
  const std::uint32_t sm = sm_label();
  if (const auto place = atomicAdd(&log.count, 1); place < StampLog::capacity) {
    reinterpret_cast<BlockStamp*>(&log + 1)[place] = {
        started, ended, arguments.launch, blockIdx.x, static_cast<std::uint16_t>(sm), failed};
  } else {
    atomicAdd(&log.lost[sm % StampLog::labels], 1);
    atomicAdd(&log.lost_time[sm % StampLog::labels], ended - started);
  }
}

/// A task's own register budget holds here as in a pool. 0 leaves the choice to the compiler.
template <class T>
inline constexpr int launch_blocks = 0;
template <class T>
  requires requires { T::registers; }
inline constexpr int launch_blocks<T> = blocks_within(task_threads<T>, T::registers);

/// An ordinary kernel that runs one task per block.
template <class T>
__global__ void __launch_bounds__(task_threads<T>, launch_blocks<T>)
    launch(const T first, const __grid_constant__ LaunchArguments arguments) {
  const std::uint64_t started = arguments.log != nullptr ? global_timer() : 0;
  const T task = arguments.descriptors == nullptr
                     ? first
                     : *reinterpret_cast<const T*>(arguments.descriptors +
                                                   std::size_t{arguments.stride} * blockIdx.x);
  LaunchBlock<task_threads<T>> block{arguments};
  task.run(block);
  if (arguments.log == nullptr && arguments.signal == 0) {
    return;
  }
  const bool failed = __syncthreads_or(block.failed() ? 1 : 0) != 0;
  if (threadIdx.x != 0) {
    return;
  }
  if (arguments.log != nullptr) {
    log_block(arguments, started, failed);
  }
  if (arguments.signal != 0) {
    if (task_writes_host_memory<T>) {
      __threadfence_system();
    } else {
      asm volatile("fence.acq_rel.gpu;" ::: "memory");
    }
    *static_cast<volatile std::uint32_t*>(&arguments.replies->done) = arguments.signal;
  }
}

}  // namespace cagtp::detail
