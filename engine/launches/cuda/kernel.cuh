#pragma once

#include <cstdint>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/launches/cuda/launch_block.cuh"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// What thread 0 knows of its block's start, when tracing.
struct BlockStart {
  std::uint64_t time;
  std::uint32_t seat;
  std::uint16_t flags;  // TaskRecord's
};

__device__ inline BlockStart log_start(const LaunchArguments& arguments) {
  std::uint32_t warp = 0;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
  const BlockStart start{global_timer(),
                         sm_label() % StampLog::labels * StampLog::warps + warp % StampLog::warps};
  store(arguments.log->running[start.seat], (start.time & ~std::uint64_t{0xff}) | arguments.kind);
  return start;
}

__device__ inline void log_end(const LaunchArguments& arguments, BlockStart start, bool failed,
                               std::uint32_t block) {
  const std::uint64_t duration = global_timer() - start.time;
  start.flags |= failed ? trace::TaskRecord::failed : 0;
  StampLog& log = *arguments.log;
  const std::uint64_t read = load(log.read);
  const std::uint64_t ticket = atomicAdd(&log.totals.tickets, 1);
  if (ticket - read < (1U << StampLog::shift)) {
    const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
    reinterpret_cast<SealedBlockStamp*>(&log + 1)[ticket % (1U << StampLog::shift)].write(
        {{low(start.time), low(start.time >> 32U)},
         {low(duration), low(duration >> 32U)},
         arguments.launch,
         block,
         static_cast<std::uint16_t>(start.seat),
         start.flags},
        low(ticket >> StampLog::shift) + 1);
  } else {
    atomicAdd(&log.totals.lost[start.seat / StampLog::warps], 1);
    atomicAdd(&log.totals.lost_time[start.seat / StampLog::warps], duration);
  }
  store(log.running[start.seat], 0);
}

/// The last block of a round says whether the graph's loop goes on.
__device__ inline void test_loop(LoopTest& loop) {
  fence();
  if (fetch_add(loop.blocks_done, 1) + 1 != loop.blocks) {
    return;
  }
  acquire_fence();
  const std::uint32_t done = loop.rounds_done + 1;
  const bool again = done < loop.max_rounds && load(*loop.flag) == 0 &&
                     (loop.marks == nullptr || load(loop.marks->any) == 0);
  loop.blocks_done = 0;
  loop.rounds_done = again ? done : 0;
  if (!again) {
    cudaGraphSetConditional(loop.handle, 0);
  }
}

__device__ inline void enter_launch([[maybe_unused]] Trigger trigger) {
#if __CUDA_ARCH__ >= 900
  if (trigger == Trigger::on_entry) {
    asm volatile("griddepcontrol.launch_dependents;");
  }
#endif
}

/// Programmatic dependent launch: the block may have started before the launches that it depends
/// on have ended.
__device__ inline void await_earlier_launches([[maybe_unused]] Trigger trigger) {
#if __CUDA_ARCH__ >= 900
  if (trigger != Trigger::never) {
    asm volatile("griddepcontrol.wait;" ::: "memory");
  }
  if (trigger == Trigger::after_waiting) {
    asm volatile("griddepcontrol.launch_dependents;");
  }
#endif
}

template <class T>
concept DeclaresRegisters = requires { T::registers; };

/// The blocks that should fit an SM, for the two LaunchKernels. 0 leaves that to the compiler.
template <class T>
inline constexpr int roomy_blocks = blocks_within(task_threads<T>, task_registers<T>);
template <class T>
inline constexpr int lean_blocks = DeclaresRegisters<T> ? roomy_blocks<T> : 0;

/// A wait that finds nothing to wait for is over well within this.
inline constexpr std::uint64_t least_real_wait_ns = 200;

/// Runs one task per block.
template <class T>
__device__ __forceinline__ void run_launch(const T& first, const LaunchArguments& arguments) {
  enter_launch(arguments.trigger);
  const T task = arguments.descriptors == nullptr
                     ? first
                     : *reinterpret_cast<const T*>(arguments.descriptors +
                                                   std::size_t{arguments.stride} * blockIdx.x);
  __shared__ BlockStart start;  // in registers, it made a product's tiles 7% slower
  const std::uint32_t index = arguments.first_index + blockIdx.x;
  LaunchBlock<T> block{arguments, index, nullptr};
  bool skipped = false;
  run_task(task, block, [&](bool after_prologue) {
    const bool logs = arguments.log != nullptr && threadIdx.x == 0;
    const std::uint64_t ready = after_prologue && logs ? global_timer() : 0;
    await_earlier_launches(arguments.trigger);
    const bool waited = after_prologue && logs && global_timer() - ready > least_real_wait_ns;
    skipped =
        arguments.guarded &&
        __syncthreads_or(threadIdx.x == 0 && arguments.marks->skips(arguments.batch, index)) != 0;
    if (logs && !skipped) {
      start = log_start(arguments);
      start.flags = waited ? trace::TaskRecord::prologue : 0;
    }
    return !skipped;
  });
  if (skipped) {
    if (arguments.loop != nullptr && threadIdx.x == 0) {
      test_loop(*arguments.loop);
    }
    return;
  }
  if (arguments.log == nullptr && arguments.loop == nullptr && !arguments.signals) {
    return;
  }
  const bool failed = __syncthreads_or(block.failed() ? 1 : 0) != 0;
  if (threadIdx.x != 0) {
    return;
  }
  if (arguments.log != nullptr) {
    log_end(arguments, start, failed, blockIdx.x);
  }
  if (arguments.loop != nullptr) {
    test_loop(*arguments.loop);
  }
  if (arguments.signals) {
    task_writes_host_memory<T> ? system_fence() : fence();
    store(arguments.replies->done, 1);
  }
}

/// Whether any task waits in that part of the queues.
__device__ inline bool any_spawned(const LaunchArguments& arguments, std::uint32_t part) {
  std::uint32_t counts = 0;
  for (int queue = 0; queue < arguments.queue_count; ++queue) {
    counts |= load(arguments.queues[queue].parts[part].count);
  }
  return counts != 0;
}

/// Runs the spawned tasks of one type and generation. The grid is as large as fits the GPU, and a
/// block that has more to do claims its next task while it runs this one.
template <class T>
__device__ __forceinline__ void run_generation(const LaunchArguments& arguments,
                                               const GenerationArguments& own) {
  __shared__ std::uint32_t claims[2];
  enter_launch(arguments.trigger);
  await_earlier_launches(arguments.trigger);
  SpawnQueue& queue = arguments.queues[own.queue];
  const std::uint32_t count = load(queue.parts[own.part].count);
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) {
    queue.parts[(own.part + 2) % SpawnQueue::part_count] = {};
    if (own.decides &&
        (!any_spawned(arguments, own.part) || load(arguments.replies->cancelled) != 0)) {
      cudaGraphSetConditional(own.loop, 0);
    }
  }
  if (count > queue.capacity) {
    for (auto at = blockIdx.x * blockDim.x + threadIdx.x; at < queue.capacity;
         at += gridDim.x * blockDim.x) {
      const auto& dropped = *reinterpret_cast<const Ancestry*>(queue.entry(own.part, at));
      if (dropped.marks != nullptr) {
        dropped.marks->mark(dropped.batch, dropped.index);
      }
    }
    return;
  }
  for (std::uint32_t at = blockIdx.x, turn = 0; at < count; at = claims[turn], turn ^= 1U) {
    const bool claims_more = count > gridDim.x;
    const std::uint32_t claim =
        claims_more && threadIdx.x == 0 ? fetch_add(queue.parts[own.part].claimed, 1) : 0;
    const auto* ancestry = reinterpret_cast<const Ancestry*>(queue.entry(own.part, at));
    const T task = *reinterpret_cast<const T*>(ancestry + 1);
    const BlockStart start =
        arguments.log != nullptr && threadIdx.x == 0 ? log_start(arguments) : BlockStart{};
    LaunchBlock<T> block{arguments, 0, ancestry};
    run_task(task, block, [](bool /*after_prologue*/) { return true; });
    if (arguments.log != nullptr) {
      const bool failed = __syncthreads_or(block.failed() ? 1 : 0) != 0;
      if (threadIdx.x == 0) {
        const std::uint64_t waited = start.time - ancestry->spawned;
        log_end(arguments, start, failed,
                waited < UINT32_MAX ? static_cast<std::uint32_t>(waited) : UINT32_MAX);
      }
    }
    if (!claims_more) {
      return;
    }
    if (threadIdx.x == 0) {
      claims[turn] = gridDim.x + claim;
    }
    __syncthreads();
  }
}

// A trace shows these names.
template <class T>
__global__ void __launch_bounds__(task_threads<T>, lean_blocks<T>)
    launch(const T first, const __grid_constant__ LaunchArguments arguments) {
  run_launch(first, arguments);
}
template <class T>
__global__ void __launch_bounds__(task_threads<T>, roomy_blocks<T>)
    roomy_launch(const T first, const __grid_constant__ LaunchArguments arguments) {
  run_launch(first, arguments);
}
template <class T>
__global__ void __launch_bounds__(task_threads<T>, lean_blocks<T>)
    generation(const __grid_constant__ LaunchArguments arguments, const GenerationArguments own) {
  run_generation<T>(arguments, own);
}
template <class T>
__global__ void __launch_bounds__(task_threads<T>, roomy_blocks<T>)
    roomy_generation(const __grid_constant__ LaunchArguments arguments,
                     const GenerationArguments own) {
  run_generation<T>(arguments, own);
}

template <class T>
LaunchKernels launch_kernels() {
  const auto* lean = reinterpret_cast<const void*>(&launch<T>);
  if constexpr (DeclaresRegisters<T>) {
    return {lean, lean};
  } else {
    return {lean, reinterpret_cast<const void*>(&roomy_launch<T>)};
  }
}

template <class T>
struct Generation {
  static LaunchKernels kernels() {
    const auto* lean = reinterpret_cast<const void*>(&generation<T>);
    if constexpr (DeclaresRegisters<T>) {
      return {lean, lean};
    } else {
      return {lean, reinterpret_cast<const void*>(&roomy_generation<T>)};
    }
  }
};

}  // namespace cagtp::detail
