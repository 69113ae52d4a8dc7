#pragma once

#include <cstdint>

#include "kernels/reductions.hpp"
#include "kernels/task.hpp"

namespace cagtp::kernels::match {

/// Aho and Corasick's automaton, with its failure links folded into one table.
struct Automaton {
  static constexpr std::uint32_t ends_pattern = 1U << 31U;
  static constexpr std::uint32_t none = UINT32_MAX;

  /// The longest pattern that ends at a state, and the state of the next shorter one.
  struct Ending {
    std::uint32_t pattern;
    std::uint32_t shorter;
  };

  std::uint8_t class_of[256];  // bytes that no pattern has share a class
  const std::uint32_t* next;   // by state and class; `ends_pattern` is set if the new state does
  const Ending* endings;       // by state
  std::uint32_t classes;
  std::uint32_t overlap;  // the longest pattern's length, less 1
};

struct Match {
  std::uint32_t last;  // its last byte, from the beginning of the chunk
  std::uint32_t pattern;
};

/// A piece of one text. It owns the matches that end in it, and reads as far back as they reach.
struct Chunk {
  const std::uint8_t* bytes;
  Match* matches;
  std::uint32_t before;  // bytes of the same text that come before it
  std::uint32_t size;
  std::uint32_t room;   // for matches
  std::uint32_t found;  // which may be more
};

/// Each thread runs the automaton over a slice of the chunk, and over the overlap before it.
struct Search {
  static constexpr auto name = "search";
  static constexpr int threads = 256;
  static constexpr int registers = 64;
  static constexpr int shared_bytes = 256 + 16;
  static constexpr bool writes_host_memory = false;

  const Automaton* automaton;
  Chunk* chunks;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    auto* class_of = block.template shared<std::uint8_t>();
    std::uint32_t* found = block.template shared<std::uint32_t>() + 256 / 4;
    const Chunk chunk = chunks[block.index()];
    const std::uint32_t* next = automaton->next;
    const std::uint32_t classes = automaton->classes;
    const std::int64_t overlap = automaton->overlap;
    for (int byte = block.thread(); byte < 256; byte += block.threads()) {
      class_of[byte] = automaton->class_of[byte];
    }
    if (block.thread() == 0) {
      *found = 0;
    }
    block.sync();

    // A slice is no shorter than the overlap, so at most half of the steps are repeated.
    const std::int64_t even = (chunk.size + block.threads() - 1) / block.threads();
    const std::int64_t slice = even > overlap ? even : overlap;
    const std::int64_t first = slice * block.thread();
    const std::int64_t end = first >= chunk.size          ? INT32_MIN
                             : first + slice < chunk.size ? first + slice
                                                          : chunk.size;
    const std::int64_t reach = first + chunk.before < overlap ? first + chunk.before : overlap;
    std::uint32_t state = 0;
    for (std::int64_t at = first - reach; at < end; ++at) {
      const std::uint32_t entry = next[state * classes + class_of[chunk.bytes[at]]];
      state = entry & ~Automaton::ends_pattern;
      if (entry != state && at >= first) {
        for (std::uint32_t from = state; from != Automaton::none;) {
          const Automaton::Ending ending = automaton->endings[from];
          if (const std::uint32_t place = atomic_add(found, 1); place < chunk.room) {
            chunk.matches[place] = {static_cast<std::uint32_t>(at), ending.pattern};
          }
          from = ending.shorter;
        }
      }
    }
    block.sync();
    if (block.thread() == 0) {
      chunks[block.index()].found = *found;
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

}  // namespace cagtp::kernels::match
