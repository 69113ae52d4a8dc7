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

/// What thread 0 knows of its block's start, when tracing.
struct BlockStart {
  std::uint64_t time;
  std::uint32_t seat;
};

__device__ inline BlockStart log_start(const LaunchArguments& arguments) {
  std::uint32_t warp = 0;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
  const BlockStart start{global_timer(),
                         sm_label() % StampLog::labels * StampLog::warps + warp % StampLog::warps};
  store(arguments.log->running[start.seat], (start.time & ~std::uint64_t{0xff}) | arguments.kind);
  return start;
}

__device__ inline void log_end(const LaunchArguments& arguments, BlockStart start, bool failed) {
  const std::uint64_t duration = global_timer() - start.time;
  StampLog& log = *arguments.log;
  const std::uint64_t read = load(log.read);
  const std::uint64_t ticket = atomicAdd(&log.totals.tickets, 1);
  if (ticket - read < (1U << StampLog::shift)) {
    const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
    reinterpret_cast<SealedBlockStamp*>(&log + 1)[ticket % (1U << StampLog::shift)].write(
        {{low(start.time), low(start.time >> 32U)},
         {low(duration), low(duration >> 32U)},
         arguments.launch,
         blockIdx.x,
         static_cast<std::uint16_t>(start.seat),
         failed},
        low(ticket >> StampLog::shift) + 1);
  } else {
    atomicAdd(&log.totals.lost[start.seat / StampLog::warps], 1);
    atomicAdd(&log.totals.lost_time[start.seat / StampLog::warps], duration);
  }
  store(log.running[start.seat], 0);
}

/// The last block of a round says whether the graph's loop goes on.
__device__ inline void test_loop(LoopTest& loop, const std::uint32_t& failure_claim) {
  fence();
  if (fetch_add(loop.blocks_done, 1) + 1 != loop.blocks) {
    return;
  }
  acquire_fence();
  const std::uint32_t done = loop.rounds_done + 1;
  const bool again = done < loop.max_rounds && load(*loop.flag) == 0 && load(failure_claim) == 0;
  loop.blocks_done = 0;
  loop.rounds_done = again ? done : 0;
  if (!again) {
    cudaGraphSetConditional(loop.handle, 0);
  }
}

/// Programmatic dependent launch: the block may have started before the launches that it depends
/// on have ended.
__device__ inline void await_earlier_launches([[maybe_unused]] Trigger trigger) {
#if __CUDA_ARCH__ >= 900
  if (trigger == Trigger::on_entry) {
    asm volatile("griddepcontrol.launch_dependents;");
  }
  if (trigger != Trigger::never) {
    asm volatile("griddepcontrol.wait;" ::: "memory");
  }
  if (trigger == Trigger::after_waiting) {
    asm volatile("griddepcontrol.launch_dependents;");
  }
#endif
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
  const T task = arguments.descriptors == nullptr
                     ? first
                     : *reinterpret_cast<const T*>(arguments.descriptors +
                                                   std::size_t{arguments.stride} * blockIdx.x);
  await_earlier_launches(arguments.trigger);
  const BlockStart start =
      arguments.log != nullptr && threadIdx.x == 0 ? log_start(arguments) : BlockStart{};
  LaunchBlock<task_threads<T>> block{arguments};
  task.run(block);
  if (arguments.log == nullptr && arguments.loop == nullptr && !arguments.signals) {
    return;
  }
  const bool failed = __syncthreads_or(block.failed() ? 1 : 0) != 0;
  if (threadIdx.x != 0) {
    return;
  }
  if (arguments.log != nullptr) {
    log_end(arguments, start, failed);
  }
  if (arguments.loop != nullptr) {
    test_loop(*arguments.loop, *arguments.failure_claim);
  }
  if (arguments.signals) {
    task_writes_host_memory<T> ? system_fence() : fence();
    store(arguments.replies->done, 1);
  }
}

}  // namespace cagtp::detail
