#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/task.hpp"

namespace cagtp::detail {

/// Nanoseconds on the timer that all SMs of a GPU share.
__device__ inline std::uint64_t global_timer() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// The hardware's label of this SM. Labels may have gaps.
__device__ inline std::uint32_t sm_label() {
  std::uint32_t label = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(label));
  return label;
}

/// How many blocks fit an SM at that many registers per thread, for __launch_bounds__. It stays
/// within the threads and blocks that an SM of compute capability 7.5 holds.
constexpr int blocks_within(int threads, int registers) {
  return std::clamp(65'536 / (threads * registers), 1, std::min(16, 1024 / threads));
}

/// A block's dynamic shared memory: the scratch memory, and then the kept.
__device__ inline std::byte* dynamic_shared() {
  extern __shared__ uint4 task_memory[];
  return reinterpret_cast<std::byte*>(task_memory);
}

/// The part of a T's Block that is the same in every mode; see Core for the members.
/// The task has the first threads of a block of `BlockThreads`.
template <class T, int BlockThreads>
class BlockBase {
  static constexpr int own_threads = task_threads<T>;

 public:
  __device__ BlockBase(std::uint32_t index, int worker, Loan loan)
      : index_{index}, worker_{worker}, loan_{loan} {}

  [[nodiscard]] __device__ std::uint32_t index() const { return index_; }
  [[nodiscard]] __device__ int worker() const { return worker_; }
  [[nodiscard]] __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  [[nodiscard]] __host__ __device__ static constexpr int threads() { return own_threads; }

  __device__ static void sync() {
    if constexpr (own_threads == BlockThreads) {
      __syncthreads();
    } else {
      // The block's other threads are waiting at barrier 0 for the task to end.
      asm volatile("barrier.sync 1, %0;" ::"n"(own_threads) : "memory");
    }
  }

  template <class Value>
  [[nodiscard]] __device__ static Value* shared() {
    return reinterpret_cast<Value*>(dynamic_shared());
  }

  template <class Value>
  __device__ Kept<Value> keep(Value* memory, std::size_t count) {
    static_assert(task_kept_bytes<T> > 0, "a task type that calls keep declares kept_bytes");
    return loan_.kept.keep(*this, memory, count);
  }
  [[nodiscard]] __device__ bool keeps() const { return loan_.kept.stays(); }

  __device__ void contribute(Sums* parts, const Sums& own) const {
    detail::contribute(loan_.relay, parts, index_, own);
  }
  [[nodiscard]] __device__ Sums total(const Sums* parts, std::uint32_t count) const {
    static_assert(task_reads_sums<T>, "a task type that calls total declares reads_sums = true");
    return detail::total(loan_.relay, parts, count);
  }

 private:
  std::uint32_t index_;
  int worker_;
  Loan loan_;
};

/// Runs the prologue, if there is one, and then the body if may_start(after_prologue) says so.
template <class T, class Block, class MayStart>
__device__ __forceinline__ void run_task(const T& task, Block& block, MayStart may_start) {
  if constexpr (requires { task.prologue(block); }) {
    if (const auto fetched = task.prologue(block); may_start(true)) {
      task.run(block, fetched);
    }
  } else if (may_start(false)) {
    task.run(block);
  }
}

}  // namespace cagtp::detail
