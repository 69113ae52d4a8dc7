#pragma once

#include "engine/pool/protocol/messages.hpp"

/// How the host gets at lines that it shares with a GPU.
namespace cagtp::detail {

/// How many cells ahead of itself the host asks for their lines.
inline constexpr std::uint32_t prefetch_distance = 6;

/// A worker's polling takes the slot's line from this core, so each write would wait to get it
/// back.
inline void prefetch_to_write(const Slot& slot) {
#if defined(__x86_64__)
  asm("prefetchw %0" ::"m"(slot));  // the builtin needs a compiler flag to give this instruction
#else
  __builtin_prefetch(&slot, 1);
#endif
}

/// Stores past the caches, which need not get the line back at all. They reach a worker later, so
/// they serve only after this many slots in one go, and between two fences.
inline constexpr std::size_t slots_before_streaming = 8;

inline void stream_part(Part& to, const Part& part) {
#if defined(CAGTP_WHOLE_PARTS)
  const PartRegister all{part.a, part.b, part.c, part.tag};
  asm volatile("movntdq %1, %0" : "=m"(to) : "x"(all) : "memory");
#else
  store_part(to, part);
#endif
}

inline void fence_streaming() {
#if defined(CAGTP_WHOLE_PARTS)
  asm volatile("sfence" ::: "memory");
#endif
}

}  // namespace cagtp::detail
