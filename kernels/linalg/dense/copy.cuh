#pragma once

#include <cstdint>

#include "kernels/async_copy.cuh"
#include "kernels/linalg/dense/product.hpp"

/// What tasks need to move tiles into shared memory.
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

using cagtp::detail::await_copies;
using cagtp::detail::close_copies;
using cagtp::detail::start_copy;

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
