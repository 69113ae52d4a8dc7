#pragma once

#include <cstdint>

#include "engine/pool/protocol/spawner.hpp"

namespace cagtp::detail {

/// Runs the spawned tasks that a worker has held back; see Spawner::spawn.
///
/// It takes the newest first, so a tree is searched depth first and few of its tasks wait at once.
/// It gives the oldest to the queue when it finds that running low, more while many workers wait,
/// and all before the worker does anything else. They count as the one share of the task in hand.
template <class Team>
class Heirs {
 public:
  CAGTP_HOST_DEVICE Heirs(const QueueSharedState& shared, Team& team, QueueState& state)
      : store_{shared.children},
        team_{team},
        state_{state},
        task_{shared, team, state},
        spawner_{shared, team, state} {}

  /// By all threads, as each leaves a task.
  CAGTP_HOST_DEVICE Next advance() {
    // A thread sees at least its own child.
    if (team_.all(load(state_.heir_count) == 0)) {
      return Next::conclude;
    }
    return team_.all(!team_.in_front() || succeed()) ? Next::single : Next::conclude;
  }

 private:
  using Demand = QueueState::Demand;
  /// Which heirs go to the queue.
  enum class Gift : std::uint32_t { none, one, while_wanted, all };

  /// By the front: makes the newest heir the current task. False if something is in its way.
  CAGTP_HOST_DEVICE bool succeed() {
    const std::uint32_t spawned = state_.heir_count;
    const std::uint32_t held = spawned < ChildStore::most_heirs ? spawned : ChildStore::most_heirs;
    Child& newest = spawner_.heir(held - 1);
    team_.prefetch(team_.parameters(), ChildStore::descriptor_of(newest), store_.largest);
    team_.sync_front();
    const Gift gift = team_.from_leader(task_.leads() ? step(newest, held) : Gift::none);
    if (gift != Gift::none) {
      give_away(team_, gift);
    }
    team_.await_prefetch();
    return gift != Gift::all;
  }

  /// By the leader.
  CAGTP_HOST_DEVICE Gift step(Child heir, std::uint32_t held) {
    const std::uint64_t now = team_.now();
    Message& message = task_.current();
    if (task_.is_hindered(now, message.priority, Team::demand_life)) {
      state_.heir_count = held;
      return Gift::all;
    }
    task_.account(now);
    message.home = 0;
    message.flags = (message.flags & (Message::in_plan | Message::spoiled)) | Message::remote;
    state_.spawned = 0;
    state_.heir_count = held - 1;
    const Demand demand = state_.demand;
    const Gift gift = held == 1 || demand < Demand::slight ? Gift::none
                      : demand == Demand::slight           ? Gift::one
                                                           : Gift::while_wanted;
    heir.put_into(message);  // last, since it may still be on its way
    return gift;
  }

  /// By the front, the oldest first. Each lot shows the queue's length, so a crowd of workers that
  /// give at the same time does not overfill it.
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void give_away(Team& team, Gift gift) {
    QueueState& state = team.queue_state();
    constexpr std::uint32_t largest_lot = Team::front_size < 8 ? Team::front_size : 8;
    for (bool goes_on = true; goes_on;) {
      const std::uint32_t held = state.heir_count;
      const std::uint32_t lot = gift == Gift::one ? 1 : held < largest_lot ? held : largest_lot;
      if (team.rank() < lot) {
        Child& heir = Spawner<Team>{team}.heir(team.rank());
        Spawner<Team>::send(team, heir, ChildStore::descriptor_of(heir));
      }
      team.sync_front();
      if (team.rank() == 0) {
        state.first_heir += lot;
        state.heir_count -= lot;
        goes_on = held > lot && (gift == Gift::all || state.demand == Demand::great);
        // One for each reading of the queue.
        state.demand = state.demand == Demand::slight ? Demand::none : state.demand;
      }
      goes_on = team.from_leader(goes_on);
    }
  }

  const ChildStore& store_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
  Spawner<Team> spawner_;
};

}  // namespace cagtp::detail
