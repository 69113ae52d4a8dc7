#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

/// Runs linked nodes one after another, on one worker and without the queue.
///
/// The successor is asked for before a task starts, so a short task hides that trip to memory.
template <class Team>
class Chain {
 public:
  CAGTP_HOST_DEVICE Chain(const QueueSharedState& shared, Team& team, QueueState& state)
      : team_{team}, state_{state}, task_{shared, team, state} {}

  /// How a token goes on at a node of one task, outside lanes.
  [[nodiscard]] CAGTP_HOST_DEVICE static Next strategy_for(const Node& node) {
    return (node.flags & Node::linked) != 0 ? Next::chain : Next::single;
  }

  /// By the front, before a task.
  CAGTP_HOST_DEVICE std::uint32_t look_ahead() { return team_.request(successor()); }

  /// By all threads, as each leaves the task.
  CAGTP_HOST_DEVICE Next advance(std::uint32_t ahead) {
    team_.sync();
    bool goes_on = true;
    if (team_.in_front()) {
      const std::uint64_t now = team_.now();
      const bool is_plain = (state_.failed | state_.spawned) == 0 && !task_.stamper().active() &&
                            !team_.must_leave(now) && task_.signals_are_fresh(now);
      if (team_.any_in_front(!is_plain)) {
        goes_on = team_.from_leader(task_.leads() && may_step(now));
      }
      if (goes_on) {
        const Node* next = successor();
        follow(now);
        team_.sync_front();
        team_.take(state_.node, next, ahead);
      }
    }
    return team_.all(goes_on) ? strategy_for(state_.node) : Next::conclude;
  }

  /// By the leader, or all the front. The successor stays on this worker, so it needs no atomic and
  /// no fence.
  CAGTP_HOST_DEVICE void follow(std::uint64_t now) {
    Message& message = task_.current();
    const Edge edge = state_.node.edges[0];
    state_.continued = 1;
    message.node = edge.node;
    message.priority = edge.priority;
    message.payload.round.released = static_cast<std::uint32_t>(now);
  }

 private:
  [[nodiscard]] CAGTP_HOST_DEVICE const Node* successor() const {
    return task_.current().payload.round.nodes + state_.node.edges[0].node;
  }

  /// By the leader: records the task, unless something is in the successor's way.
  CAGTP_HOST_DEVICE bool may_step(std::uint64_t now) {
    if ((state_.failed | state_.spawned) != 0 ||
        task_.is_hindered(now, state_.node.edges[0].priority)) {
      return false;
    }
    task_.stamp(now, 0);
    return true;
  }

  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
