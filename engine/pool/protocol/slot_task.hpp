#pragma once

#include <cstdint>

#include "engine/pool/protocol/shared_state.hpp"

namespace cagtp::detail {

/// What the threads of a slot worker share about the task in hand.
struct SlotState {
  alignas(16) Message message;
  std::uint32_t reported;
  std::uint32_t failed;
};

/// A worker's side of the slot protocol, from a message's arrival to its receipt.
template <class Team>
class SlotTask {
 public:
  CAGTP_HOST_DEVICE SlotTask(const SlotSharedState& shared, Team& team, SlotState& state)
      : shared_{shared}, team_{team}, state_{state} {}

  [[nodiscard]] CAGTP_HOST_DEVICE int processor() const { return shared_.common.processor; }

  // A task is in a slot only once it may start, and finds nothing kept.
  [[nodiscard]] CAGTP_HOST_DEVICE static Loan loan() { return {}; }
  template <bool Gathers, class Block>
  CAGTP_HOST_DEVICE static bool await_dependencies(Block& /*block*/, bool /*after_prologue*/) {
    return true;
  }

  CAGTP_HOST_DEVICE void spawn(std::uint8_t kind, const auto& task, std::uint32_t bytes,
                               bool writes_host_memory) {
    publish(shared_.common, writes_host_memory);
    store(state_.reported, 1);
    report_spawn(shared_.common, team_, state_.message, kind, &task, bytes);
  }

  CAGTP_HOST_DEVICE void fail(const char* reason, std::int64_t value) {
    if (compare_and_swap(state_.failed, 0, 1) == 0) {
      store(state_.reported, 1);
      report_failure(shared_.common, team_, state_.message, reason, value);
    }
  }

  /// By one thread, as a traced task starts. Returns the time.
  CAGTP_HOST_DEVICE std::uint64_t announce(std::uint32_t served) {
    const std::uint64_t now = team_.now();
    shared_.starts[state_.message.job].write({now}, slot_sequence(served, shared_.depth));
    return now;
  }

  /// By one thread, once all have left the task. `served` counts the worker's earlier tasks.
  CAGTP_HOST_DEVICE void finish(std::uint32_t served, std::uint64_t started, std::uint64_t ended,
                                bool writes_host_memory) {
    const std::uint64_t duration = ended - started;
    Receipt receipt{started, static_cast<std::uint32_t>(duration),
                    static_cast<std::uint16_t>((duration >> 32U) & (Receipt::reported - 1U))};
    if (state_.reported != 0) {
      // The host may see the receipt before the reports, so this one closes them.
      Message last = state_.message;
      last.op = Op::finished;
      report(shared_.common, team_, last);
      receipt.duration_high |= Receipt::reported;
      state_.reported = state_.failed = 0;
    }
    publish(shared_.common, writes_host_memory);
    shared_.receipts[state_.message.job].write(receipt, slot_sequence(served, shared_.depth));
    team_.tell_host();
  }

 private:
  const SlotSharedState& shared_;
  Team& team_;
  SlotState& state_;
};

}  // namespace cagtp::detail
