#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/task.hpp"

// One thread of a GPU takes some 30 ns for each branch on a word in shared memory, and more for
// code that a task has pushed out of the cache. What a worker keeps in registers, its tasks must
// spill. So the ways from task to task are short and straight, and all else is called.
#define CAGTP_OUT_OF_LINE [[gnu::noinline]]
// For functions that hold the tasks' code. Past a certain size nvcc would call them, and then no
// longer know which pointers lead to shared memory.
#if defined(__CUDACC__)
#define CAGTP_IN_LINE __forceinline__
#else
#define CAGTP_IN_LINE
#endif

/// Words that workers share, for code that runs on both devices.
///
/// On a GPU these are relaxed, and the code places `fence`s as PTX asks: the thread that gives a
/// signal makes the fence before it, also when it only passes on what others wrote. On the host
/// each access orders memory itself and `fence` does nothing, which ThreadSanitizer can follow.
namespace cagtp::detail {

template <class T>
CAGTP_HOST_DEVICE T load(const T& word) {
#if defined(__CUDA_ARCH__)
  return *static_cast<const volatile T*>(&word);
#else
  T value;
  __atomic_load(&word, &value, __ATOMIC_ACQUIRE);
  return value;
#endif
}

template <class T>
CAGTP_HOST_DEVICE void store(T& word, std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  *static_cast<volatile T*>(&word) = value;
#else
  __atomic_store(&word, &value, __ATOMIC_RELEASE);
#endif
}

/// Returns the old value. Never use it from a GPU on host memory: PCIe may have no atomics.
template <class T>
CAGTP_HOST_DEVICE T fetch_add(T& word, std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 8) {
    __builtin_assume(__isGlobal(&word));  // or nvcc adds a loop for shared memory
    return atomicAdd(reinterpret_cast<unsigned long long*>(&word), value);
  } else {
    return atomicAdd(&word, value);
  }
#else
  return __atomic_fetch_add(&word, value, __ATOMIC_SEQ_CST);
#endif
}

/// Adds 1. Unlike an addition, which a warp first shares out, it leaves the answer on its way until
/// that is used.
CAGTP_HOST_DEVICE inline std::uint32_t fetch_next(std::uint32_t& word) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(__isGlobal(&word));
  // All ones, but ptxas would make an addition of it if it knew.
  std::uint32_t limit = 0;
  asm("{ .reg .b32 a, b; mov.b32 a, %%lanemask_lt; mov.b32 b, %%lanemask_ge; or.b32 %0, a, b; }"
      : "=r"(limit));
  return atomicInc(&word, limit);
#else
  return fetch_add(word, 1);
#endif
}

CAGTP_HOST_DEVICE inline void fetch_or(std::uint64_t& word, std::uint64_t bits) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(__isGlobal(&word));
  atomicOr(reinterpret_cast<unsigned long long*>(&word), bits);
#else
  __atomic_fetch_or(&word, bits, __ATOMIC_SEQ_CST);
#endif
}

CAGTP_HOST_DEVICE inline std::uint32_t fetch_xor(std::uint32_t& word, std::uint32_t bits) {
#if defined(__CUDA_ARCH__)
  return atomicXor(&word, bits);
#else
  return __atomic_fetch_xor(&word, bits, __ATOMIC_SEQ_CST);
#endif
}

/// Returns the old value; the word changed if that is `expected`.
template <class T>
CAGTP_HOST_DEVICE T compare_and_swap(T& word, std::type_identity_t<T> expected,
                                     std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 8) {
    __builtin_assume(__isGlobal(&word));
    return atomicCAS(reinterpret_cast<unsigned long long*>(&word), expected, value);
  } else {
    return atomicCAS(&word, expected, value);
  }
#else
  __atomic_compare_exchange_n(&word, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
#endif
}

/// Orders this thread's accesses, and those it has synced with, for the rest of the GPU.
CAGTP_HOST_DEVICE inline void fence() {
#if defined(__CUDA_ARCH__)
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#endif
}

/// The same for the host and other GPUs. It costs a PCIe round trip.
CAGTP_HOST_DEVICE inline void system_fence() {
#if defined(__CUDA_ARCH__)
  asm volatile("fence.acq_rel.sys;" ::: "memory");
#endif
}

/// After reading a signal from the host: later loads see what came before the signal.
CAGTP_HOST_DEVICE inline void system_acquire_fence() {
#if defined(__CUDA_ARCH__)
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile("fence.acquire.sys;" ::: "memory");
#else
  system_fence();
#endif
#endif
}

/// The same for a signal from this GPU.
CAGTP_HOST_DEVICE inline void acquire_fence() {
#if defined(__CUDA_ARCH__)
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile("fence.acquire.gpu;" ::: "memory");
#else
  fence();
#endif
#endif
}

/// Whether counter `a` has passed `b`, given that they wrap and are never 2³¹ apart.
CAGTP_HOST_DEVICE constexpr bool is_past(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::int32_t>(a - b) > 0;
}

}  // namespace cagtp::detail
