#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

/// Runs linked nodes one after another, on one worker and without the queue.
///
/// The successor and the signals are asked for before a task starts, so a short task hides that
/// trip to memory.
template <class Team>
class Chain {
 public:
  using Signals = typename QueueTask<Team>::Signals;

  CAGTP_HOST_DEVICE Chain(const QueueSharedState& shared, Team& team, QueueState& state)
      : team_{team}, state_{state}, task_{shared, team, state} {}

  /// How a token goes on at that node, outside lockstep.
  [[nodiscard]] CAGTP_HOST_DEVICE static Next strategy_for(const Node& node) {
    return (node.flags & Node::linked) != 0 ? Next::chain : Next::sweep;
  }

  /// By all threads, before a task.
  [[nodiscard]] CAGTP_HOST_DEVICE typename Team::NodeOnItsWay request_next() const {
    return team_.request(task_.current().payload.round.nodes + state_.node.edges[0].node);
  }

  /// By all threads, as each leaves the task. The signals are from before it.
  CAGTP_HOST_DEVICE Next advance(std::uint64_t started, typename Team::NodeOnItsWay successor,
                                 Signals signals) {
    team_.sync();
    if (!team_.all(!task_.leads() || step_ahead(signals, started))) {
      return Next::conclude;
    }
    team_.receive(state_.node, successor);
    team_.sync();
    return strategy_for(state_.node);
  }

  /// By the leader. The successor stays on this worker, so it needs no atomic and no fence.
  CAGTP_HOST_DEVICE void follow(std::uint64_t now) {
    Message& message = task_.current();
    message.node = state_.node.edges[0].node;
    message.priority = state_.node.edges[0].priority;
    message.payload.round.released = static_cast<std::uint32_t>(now);
  }

 private:
  /// By the leader: moves the token to the successor if nothing is in
  /// the way. The signals were read before the task, so after a long one they are read again.
  CAGTP_HOST_DEVICE bool step_ahead(Signals signals, std::uint64_t started) {
    constexpr std::uint64_t fresh_ns = 2000;
    const std::uint64_t now = team_.now();
    Message& message = task_.current();
    Round& own = message.payload.round;
    if (now - started > fresh_ns) {
      signals = task_.read_signals();
    }
    const bool hindered =
        (state_.failed | state_.spawned | signals.cancelled) != 0 || signals.waiting.top() != 0;
    if (hindered || task_.go_on(now) != QueueState::Action::run) {
      return false;
    }
    if (task_.stamper().active()) {
      task_.stamper().write(own.first_id + state_.node.position, own.released, started, now,
                            state_.node.kind, 0);
    }
    follow(now);
    return true;
  }

  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
