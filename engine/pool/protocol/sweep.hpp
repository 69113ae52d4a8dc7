#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

/// Takes a token through a batch that has more tasks than tokens.
///
/// In an even batch a token has every nth task. In any other, each task makes one claim: the first
/// as it ends, and the others while the task before them runs. Either way the next descriptor
/// arrives during a task, so going from task to task needs no trip to memory.
template <class Team>
class Sweep {
 public:
  CAGTP_HOST_DEVICE Sweep(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state}, task_{shared, team, state} {}

  /// By the leader, with the node fetched.
  CAGTP_HOST_DEVICE void begin() {
    const Node& node = state_.node;
    const Message& token = task_.current();
    const bool claims = shared_.placing == Placing::shared && (node.flags & Node::even) == 0;
    // Near the batch's end, an idle worker could start a task sooner than one that has claimed it.
    const std::uint32_t tail = 3U * node.tokens;
    SweepState own{
        .claimed = &counters_of(token.payload.round, token.node).claimed,
        .first_claim = first_claim(token.payload.round, node),
        .count = node.count,
        .stride = claims ? 0U : node.tokens,
        .ahead_until = claims && node.count > tail ? node.count - tail : 0,
        .claims_late = claims && state_.worker.claim == 0 && (token.flags & Message::claimed) == 0};
    own.next = own.after(token.index, state_.worker.claim);
    state_.sweep = own;
  }

  /// By the front, before a task. The leader gets the counter's answer to the next task's claim.
  CAGTP_HOST_DEVICE std::uint32_t look_ahead() {
    const SweepState own = state_.sweep;
    if (own.next == 0) {
      return 0;
    }
    task_.prefetch_descriptor(team_.spare_parameters(), state_.node, own.next);
    return task_.leads() && own.next < own.ahead_until ? fetch_next(*own.claimed) : 0;
  }

  /// By all threads, as each leaves the task.
  CAGTP_HOST_DEVICE Next advance(std::uint32_t ahead) {
    SweepState own{};
    std::uint32_t late = 0;
    if (task_.leads()) {
      own = state_.sweep;
      if (own.claims_late != 0) {
        late = own.first_claim + fetch_next(*own.claimed);
        own.next = own.after(0, late);
      }
    }
    if (team_.all(own.next == 0)) {
      return Next::conclude;
    }
    bool clear = true;
    if (team_.in_front()) {
      if (const std::uint32_t next = team_.from_leader(late); next != 0) {
        task_.prefetch_descriptor(team_.spare_parameters(), state_.node, next);
        ahead = task_.leads() && next < own.ahead_until ? fetch_next(*own.claimed) : 0;
      }
      if (task_.leads()) {
        clear = move_on(own, ahead);
      }
      if ((state_.node.flags & Node::remote) != 0) {
        team_.receive(team_.parameters(), team_.spare_parameters(),
                      state_.node.payload.remote.bytes);
      }
    }
    return team_.all(clear) ? Next::sweep : Next::choose;
  }

 private:
  /// By the leader. False if something is in the way of the next task.
  CAGTP_HOST_DEVICE bool move_on(const SweepState& own, std::uint32_t ahead) {
    const std::uint64_t now = team_.now();
    task_.account(now);
    const bool clear = !task_.is_hindered(now, task_.current().priority) && !task_.floods();
    const std::uint32_t claim = own.next < own.ahead_until ? own.first_claim + ahead : 0;
    task_.current().index = own.next;
    task_.current().flags |= Message::resumed;
    state_.continued = 1;
    state_.worker.claim = claim;
    state_.sweep.next = own.after(own.next, claim);
    state_.sweep.claims_late = own.stride == 0 && claim == 0 ? 1 : 0;
    return clear;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
