#pragma once

#include <atomic>
#include <type_traits>

#include "kernels/task.hpp"

/// What a body needs to combine results on either device. The atomics return the old value, order
/// no other access, and hold among the workers of one processor.
namespace cagtp {

namespace detail {

/// The type under which CUDA has an atomic for T.
template <class T>
using AtomicWord =
    std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8,
                       std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>, T>;

template <class T>
using AtomicBits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

}  // namespace detail

/// For integers of 32 and 64 bits, float and double.
template <class T>
CAGTP_HOST_DEVICE T atomic_add(T* word, std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  using Word = std::conditional_t<std::is_integral_v<T>, detail::AtomicBits<T>, T>;
  return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(word), static_cast<Word>(value)));
#else
  return std::atomic_ref{*word}.fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Stores `value` if the word holds `expected`. This and the rest are for those integers only.
template <class T>
CAGTP_HOST_DEVICE T atomic_cas(T* word, std::type_identity_t<T> expected,
                               std::type_identity_t<T> value) {
  static_assert(std::is_integral_v<T>);
#if defined(__CUDA_ARCH__)
  using Bits = detail::AtomicBits<T>;
  return static_cast<T>(atomicCAS(reinterpret_cast<Bits*>(word), static_cast<Bits>(expected),
                                  static_cast<Bits>(value)));
#else
  std::atomic_ref{*word}.compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

template <class T>
CAGTP_HOST_DEVICE T atomic_min(T* word, std::type_identity_t<T> value) {
  static_assert(std::is_integral_v<T>);
#if defined(__CUDA_ARCH__)
  using Word = detail::AtomicWord<T>;
  return static_cast<T>(atomicMin(reinterpret_cast<Word*>(word), static_cast<Word>(value)));
#else
  const std::atomic_ref shared{*word};
  T old = shared.load(std::memory_order_relaxed);
  while (value < old && !shared.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
  }
  return old;
#endif
}

template <class T>
CAGTP_HOST_DEVICE T atomic_max(T* word, std::type_identity_t<T> value) {
  static_assert(std::is_integral_v<T>);
#if defined(__CUDA_ARCH__)
  using Word = detail::AtomicWord<T>;
  return static_cast<T>(atomicMax(reinterpret_cast<Word*>(word), static_cast<Word>(value)));
#else
  const std::atomic_ref shared{*word};
  T old = shared.load(std::memory_order_relaxed);
  while (value > old && !shared.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
  }
  return old;
#endif
}

/// Sees what other tasks' atomics have stored, which a plain read may not.
template <class T>
CAGTP_HOST_DEVICE T atomic_load(const T* word) {
#if defined(__CUDA_ARCH__)
  return *static_cast<const volatile T*>(word);
#else
  return std::atomic_ref{*const_cast<T*>(word)}.load(std::memory_order_relaxed);
#endif
}

/// The sum over the task's threads, all of which call it and get it. `scratch` is shared memory for
/// one T per warp, which needs a `sync` before its next use.
template <class Block, class T>
CAGTP_HOST_DEVICE T block_sum([[maybe_unused]] Block& block, T value, [[maybe_unused]] T* scratch) {
#if defined(__CUDA_ARCH__)
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffffU, value, distance);
  }
  if (block.thread() % 32 == 0) {
    scratch[block.thread() / 32] = value;
  }
  block.sync();
  value = scratch[0];
  for (int warp = 1; warp < block.threads() / 32; ++warp) {
    value += scratch[warp];
  }
#endif
  return value;
}

}  // namespace cagtp
