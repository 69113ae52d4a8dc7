#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

/// Runs the spawned tasks that a worker has held back; see QueueTask::spawn.
///
/// It takes the newest first, and gives the oldest to the queue when it finds that empty. It gives
/// all away while many workers wait, and before the worker does anything else. They count as the
/// one share of the task in hand.
template <class Team>
class Heirs {
 public:
  CAGTP_HOST_DEVICE Heirs(const QueueSharedState& shared, Team& team, QueueState& state)
      : team_{team}, state_{state}, task_{shared, team, state} {}

  /// By all threads, as each leaves a task.
  CAGTP_HOST_DEVICE Next advance() {
    // A thread sees at least its own child.
    if (team_.all(load(state_.heir_count) == 0)) {
      return Next::conclude;
    }
    return team_.all(!task_.leads() || succeed()) ? Next::single : Next::choose;
  }

 private:
  using Demand = QueueState::Demand;

  /// By the leader: makes an heir the current task. False if something is in its way.
  CAGTP_HOST_DEVICE bool succeed() {
    const std::uint64_t now = team_.now();
    task_.account(now);
    const std::uint32_t spawned = state_.heir_count;
    const std::uint32_t left =
        (spawned < QueueState::most_heirs ? spawned : QueueState::most_heirs) - 1;
    Message& heir = task_.current();
    state_.heirs[left].put_into(heir);
    heir.home = 0;
    heir.flags = (heir.flags & (Message::in_plan | Message::spoiled)) | Message::resumed;
    state_.heir_count = left;
    state_.spawned = 0;
    state_.continued = 1;
    const bool hindered = task_.is_hindered(now, heir.priority, Team::demand_life);
    if (left > 0 && (hindered || state_.demand != Demand::none)) {
      give_away(team_, hindered || state_.demand == Demand::great ? left : 1);
    }
    return !hindered;
  }

  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void give_away(Team& team, std::uint32_t oldest) {
    QueueState& state = team.queue_state();
    for (std::uint32_t at = 0; at < state.heir_count; ++at) {
      if (at < oldest) {
        QueueTask<Team>::send(team, state.heirs[at]);
      } else {
        state.heirs[at - oldest] = state.heirs[at];
      }
    }
    state.heir_count -= oldest;
    state.demand = state.demand == Demand::slight ? Demand::none : state.demand;
  }

  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
