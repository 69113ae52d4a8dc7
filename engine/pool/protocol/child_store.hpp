#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/pool/protocol/messages.hpp"

namespace cagtp::detail {

/// A spawned task's descriptor is padded to whole chunks, and to at least a message's payload.
struct alignas(16) Chunk {
  std::uint32_t words[4];
};

CAGTP_HOST_DEVICE constexpr std::uint32_t chunks_for(std::uint32_t bytes) {
  return ((bytes > inline_bytes ? bytes : inline_bytes) + 15) / 16;
}

template <std::uint32_t Bytes>
struct Padded {
  Chunk chunks[chunks_for(Bytes)];
};

CAGTP_HOST_DEVICE inline void copy_chunks(Chunk* to, const Chunk* from, std::uint32_t bytes) {
  for (std::uint32_t at = 0; at < chunks_for(bytes); ++at) {
    to[at] = from[at];
  }
}

/// A spawned task, apart from its descriptor and from what it has in common with its parent.
struct alignas(16) Child {
  std::uint32_t released;  // the timer's low half, if it is traced
  std::uint32_t bytes;
  std::uint32_t kind;

  CAGTP_HOST_DEVICE void put_into(Message& message) const {
    message.index = released;
    message.kind = static_cast<std::uint8_t>(kind);
    message.op = Op::spawned;
  }
};

/// Where the descriptors of spawned tasks wait in device memory.
///
/// Each worker has a ring for its Heirs. A queued task that does not fit its message has a *block*
/// from a table that all share, and its Remote has the block's number + 1 as the stride.
struct ChildStore {
  static constexpr std::uint32_t most_heirs = 128;
  /// Places that are tried for a free block.
  static constexpr std::uint32_t tries = 32;

  Child* heirs;  // each is followed by its descriptor
  Chunk* blocks;
  std::uint32_t* taken;   // by block
  std::uint32_t shift;    // there are 2 to this power blocks
  std::uint32_t largest;  // of the pool's task types, in bytes
  std::uint32_t chunks;   // for that

  [[nodiscard]] CAGTP_HOST_DEVICE Child& heir(std::uint32_t worker, std::uint32_t place) const {
    return heirs[std::size_t{worker * most_heirs + place % most_heirs} * (1 + chunks)];
  }
  CAGTP_HOST_DEVICE static Chunk* descriptor_of(Child& heir) {
    return reinterpret_cast<Chunk*>(&heir + 1);
  }

  /// Copies a descriptor into a block. Callers that differ in `seed` try different ones. The result
  /// is empty if all those were taken.
  CAGTP_HOST_DEVICE Remote keep(std::uint32_t seed, const Chunk* descriptor,
                                std::uint32_t bytes) const {
    constexpr std::uint32_t golden_ratio = 0x9e3779b9;
    for (std::uint32_t attempt = 0; attempt < tries; ++attempt) {
      const std::uint32_t number = (seed * tries + attempt) * golden_ratio >> (32 - shift);
      if (compare_and_swap(taken[number], 0, 1) == 0) {
        Chunk* block = blocks + std::size_t{number} * chunks;
        copy_chunks(block, descriptor, bytes);
        return {reinterpret_cast<const std::byte*>(block), number + 1, bytes};
      }
    }
    return {};
  }

  /// Frees the message's block, if it has one, once that has been read or never will be.
  CAGTP_HOST_DEVICE void release(const Message& message) const {
    if (is_large(message) && message.payload.remote.stride != 0) {
      store(taken[message.payload.remote.stride - 1], 0);
    }
  }

  /// Whether the host has found a place for the message's task, since there was no free block.
  CAGTP_HOST_DEVICE static bool is_relayed(const Message& message) {
    return is_large(message) && message.payload.remote.stride == 0;
  }

 private:
  CAGTP_HOST_DEVICE static bool is_large(const Message& message) {
    return message.op == Op::spawned && (message.flags & Message::remote) != 0;
  }
};
static_assert(sizeof(Child) == sizeof(Chunk));

}  // namespace cagtp::detail
