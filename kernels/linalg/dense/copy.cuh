#pragma once

#include <cstdint>

#include "kernels/linalg/dense/product.hpp"

/// Copies into shared memory. From compute capability 8.0 they go on while the thread computes.
namespace cagtp::kernels::dense {

/// What one access moves.
template <class T>
struct alignas(16) Pack {
  T at[pack_size<T>];
};

template <class T>
__device__ Pack<T>& pack_at(T* first) {
  return *reinterpret_cast<Pack<T>*>(first);
}
template <class T>
__device__ const Pack<T>& pack_at(const T* first) {
  return *reinterpret_cast<const Pack<T>*>(first);
}

/// Copies one value or one Pack. If not `valid`, writes zeros and reads nothing.
template <class Unit>
__device__ void start_copy(void* to, const void* from, bool valid) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  const int bytes = valid ? sizeof(Unit) : 0;
  if constexpr (sizeof(Unit) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(address), "l"(from),
                 "r"(bytes), "n"(sizeof(Unit)));
  }
#else
  *static_cast<Unit*>(to) = valid ? *static_cast<const Unit*>(from) : Unit{};
#endif
}

/// Closes the group of the copies that this thread has started since the last.
__device__ inline void close_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for all of this thread's groups but the newest `Open`.
template <int Open>
__device__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Open) : "memory");
#endif
}

/// The thread's number, hidden from the compiler. In a pool it would otherwise compute all that
/// each task derives from it before the worker's loop, and spill registers to keep that.
template <class Block>
__device__ int fresh_thread(const Block& block) {
  int thread = block.thread();
  asm volatile("" : "+r"(thread));
  return thread;
}

/// What the launch gave the block, which on a small GPU is less than a task's `shared_bytes`.
__device__ inline int shared_bytes_given() {
  int bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

}  // namespace cagtp::kernels::dense
