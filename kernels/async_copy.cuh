#pragma once

#include <cstdint>

/// Copies into shared memory. From compute capability 8.0 they go on while the thread computes.
namespace cagtp::detail {

/// Copies 4, 8 or 16 bytes. If not `valid`, writes zeros and reads nothing.
template <class Unit>
__device__ void start_copy(void* to, const void* from, bool valid = true) {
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

}  // namespace cagtp::detail
