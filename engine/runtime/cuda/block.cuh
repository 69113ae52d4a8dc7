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

/// The part of a task's Block that is the same in every mode; see Core for the members.
/// The task has the first `Threads` threads of a block of `BlockThreads`.
template <int Threads, int BlockThreads>
class BlockBase {
 public:
  __device__ BlockBase(std::uint32_t index, int worker) : index_{index}, worker_{worker} {}

  [[nodiscard]] __device__ std::uint32_t index() const { return index_; }
  [[nodiscard]] __device__ int worker() const { return worker_; }
  [[nodiscard]] __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  [[nodiscard]] __host__ __device__ static constexpr int threads() { return Threads; }

  __device__ static void sync() {
    if constexpr (Threads == BlockThreads) {
      __syncthreads();
    } else {
      // The block's other threads are waiting at barrier 0 for the task to end.
      asm volatile("barrier.sync 1, %0;" ::"n"(Threads) : "memory");
    }
  }

  template <class T>
  [[nodiscard]] __device__ static T* shared() {
    extern __shared__ uint4 task_memory[];
    return reinterpret_cast<T*>(task_memory);
  }

 private:
  std::uint32_t index_;
  int worker_;
};

}  // namespace cagtp::detail
