#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {

/// The one word that says how far a line of stages has come; see LockstepLane.
///
/// Its upper half holds the tokens ended. Its lower half holds `halted` and the spawned tasks that
/// have not ended. Where the plan has a flag, whoever ends a round reads that, and then halts or
/// counts once more.
struct LineProgress {
  static constexpr Tally halted = Tally{1} << 31U;

  CAGTP_HOST_DEVICE static Tally& word(const Round& of) { return counters_of(of, 0).arrived; }
  CAGTP_HOST_DEVICE static void halt(const Round& of) { fetch_or(word(of), halted); }

  CAGTP_HOST_DEVICE static void count(const Round& of, std::uint32_t period, Tally amount) {
    if (of.flag == nullptr) {
      fetch_add(word(of), amount);
      return;
    }
    const Tally total = fetch_add(word(of), amount) + amount;
    if (static_cast<std::uint32_t>(total) != 0 ||
        (static_cast<std::uint32_t>(total >> 32U) + 1) % period != 0) {
      return;
    }
    acquire_fence();
    if (load(*of.flag) != 0) {
      halt(of);
    } else {
      fetch_add(word(of), tally_one);
    }
  }

  /// Holds the next stage back for a task that is being spawned.
  CAGTP_HOST_DEVICE static void count_spawn(const Round& of) { fetch_add(word(of), 1); }

  /// After a fence, when such a task has ended.
  CAGTP_HOST_DEVICE static void end_spawned(const Round& of, const Stage& stage, bool spoiled) {
    spoiled ? halt(of) : count(of, stage.period, ~Tally{0});
  }

  /// By the last lane to leave. Every run of a line counts from 0.
  CAGTP_HOST_DEVICE static void clear(const Round& of) {
    store(word(of), 0);
    store(counters_of(of, 0).ended, 0);
    for (std::uint32_t node = 1; node < of.node_count; ++node) {
      store(counters_of(of, node).claimed, 0);
    }
  }
};

}  // namespace cagtp::detail
