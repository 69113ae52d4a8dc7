#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

/// Takes a token through a batch that has more tasks than tokens.
///
/// Each task makes one claim. The first makes it as it ends, and the others before they start, so
/// that going from task to task costs one trip to memory. A task with nothing to claim concludes.
template <class Team>
class Sweep {
 public:
  CAGTP_HOST_DEVICE Sweep(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state}, task_{shared, team, state} {}

  /// By all threads, as each leaves the task.
  CAGTP_HOST_DEVICE Next advance(std::uint64_t started) {
    if (task_.leads()) {
      claim_late();
    }
    team_.sync();
    const std::uint32_t claim = load(state_.worker.claim);
    if (claim == 0 || claim >= state_.node.count) {
      return Next::conclude;
    }
    return move_to(claim, started) ? Next::sweep : Next::choose;
  }

 private:
  /// By the leader, as its part of a task ends: makes the task's claim, if that is still to make.
  CAGTP_HOST_DEVICE void claim_late() {
    const Node& node = state_.node;
    if (task_.is_token() && node.tokens < node.count && shared_.placing == Placing::shared &&
        state_.worker.claim == 0 && (task_.current().flags & Message::claimed) == 0) {
      state_.worker.claim = claim_task(task_.current().payload.round, task_.current().node, node);
    }
  }

  /// By the leader, before a task that was itself claimed: its claim, so that the next task is
  /// known when it ends. None near the batch's end, where an idle worker could start that one
  /// sooner.
  CAGTP_HOST_DEVICE std::uint32_t claim_ahead(std::uint32_t task) {
    const Node& node = state_.node;
    return node.count - task > 2U * node.tokens
               ? claim_task(task_.current().payload.round, task_.current().node, node)
               : 0;
  }

  /// By all threads, after a task that has claimed `next`: moves the token there. The descriptor,
  /// the signals and the next claim share one trip to memory. False if something is in the way.
  CAGTP_HOST_DEVICE bool move_to(std::uint32_t next, std::uint64_t started) {
    task_.fetch_descriptor_of(next);
    std::uint32_t claim = 0;
    bool clear = true;
    if (task_.leads()) {
      const std::uint64_t now = team_.now();
      const auto signals = task_.read_signals();
      const std::uint32_t looked = load(shared_.common.device->inbox_looked);
      claim = claim_ahead(next);
      task_.account(started, now);
      task_.current().index = next;
      task_.current().flags |= Message::resumed;
      state_.continued = 1;
      clear = signals.cancelled == 0 && signals.waiting.top() <= task_.current().priority &&
              !team_.must_leave(now) && !task_.inbox().due(static_cast<std::uint32_t>(now), looked);
    }
    clear = team_.all(clear);
    if (task_.leads()) {
      state_.worker.claim = claim;
    }
    return clear;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
