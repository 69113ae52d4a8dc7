#pragma once

#include <cstdint>

#include "engine/pool/protocol/lane_signals.hpp"
#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

/// How a lane waits: for its entry's dependencies, between the prologue and the body, and for the
/// tasks that the entry has spawned. It gives way to whatever else needs its worker.
template <class Team>
class LaneWait {
 public:
  using Turn = LaneState::Turn;

  CAGTP_HOST_DEVICE LaneWait(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state} {}

  /// By one warp. Leaves the outcome in `awaited`.
  template <bool Gathers>
  CAGTP_HOST_DEVICE void for_dependencies(bool after_prologue) {
    static_assert(Team::front_size == 1 || Team::front_size > Stage::most_waits);
    LaneState& lane = state_.lane;
    const Round round = task().current().payload.round;
    const bool waits = lane.may_start == 0;
    const Watch own = watch(round, rank_in_warp());
    const ContributionCell* cells =
        &ContributionCell::at(round, state_.node.stage.first_contribution);
    const std::uint32_t contributions = Gathers ? state_.node.stage.contributions : 0;
    Turn turn = Turn::run;
    std::uint32_t polls = 0;
    std::uint32_t parts = contributions != 0 ? missing : 0;  // what it has seen of its own
    for (; waits; ++polls) {
      // The loads of the counters and of the contributions share one trip.
      const Tally tally = own.word != nullptr ? load(*own.word) : 0;
      if ((parts & missing) != 0) {
        parts = gather(cells, contributions, round.epoch);
      }
      std::uint32_t seen = parts | own.judge(tally);
      for (std::uint32_t w = 1; Team::front_size == 1 && w <= Stage::most_waits; ++w) {
        const Watch other = watch(round, w);
        seen |= other.judge(other.word != nullptr ? load(*other.word) : 0);
      }
      if (!team_.any_in_front(seen != 0)) {
        break;
      }
      if (team_.any_in_front((seen & called_off) != 0)) {
        turn = Turn::leave;
      } else if (!team_.any_in_front((seen & missing) != 0)) {
        turn = Turn::pass;
      } else if (polls % Team::lane_polls == Team::lane_polls - 1) {
        turn = team_.from_leader(rank_in_warp() == 0 ? look_around(team_, true) : turn);
      }
      if (turn != Turn::run) {
        break;
      }
    }
    if (waits) {
      acquire_fence();
    }
    team_.sync_front();
    if (rank_in_warp() == 0) {
      lane.awaited = turn;
      lane.was_early = after_prologue && polls > 0 ? 1 : 0;
      lane.may_start = turn == Turn::run ? 1 : 0;
      if (turn == Turn::run) {
        task().note_start(waits);
      }
    }
  }

  /// By the leader. Returns `run` once they have ended.
  CAGTP_HOST_DEVICE Turn for_children() {
    while (true) {
      if (const Tally seen = load(task().ended_tally()); seen >> 32U == 0) {
        acquire_fence();
        task().current().flags |= seen != 0 ? Message::spoiled : 0;
        return Turn::run;
      }
      if (const Turn turn = look_around(team_, true); turn != Turn::run && turn != Turn::cancel) {
        return turn;
      }
    }
  }

  /// By the leader, before a task. A look delays every lane that waits for this one, so all lanes
  /// look at the same times, and seldom.
  CAGTP_HOST_DEVICE Turn between_tasks() {
    const std::uint64_t now = team_.now();
    if (!is_due(now)) {
      return Turn::run;
    }
    state_.lane.looked = interval_of(now);
    return look_around(team_, false);
  }

  [[nodiscard]] CAGTP_HOST_DEVICE bool is_due(std::uint64_t now) const {
    return interval_of(now) != state_.lane.looked || team_.must_leave(now);
  }

  CAGTP_HOST_DEVICE static std::uint32_t interval_of(std::uint64_t time) {
    return static_cast<std::uint32_t>(time >> 19U);
  }

 private:
  /// The inbox falls to the last lanes first, since they have the fewest tasks.
  static constexpr std::uint32_t inbox_interval_ns = 100'000;
  static constexpr std::uint32_t inbox_delay_per_lane_ns = 50'000;

  // What a poll has seen.
  static constexpr std::uint32_t missing = 1;
  static constexpr std::uint32_t spoiled = 2;
  static constexpr std::uint32_t called_off = 4;

  /// One counter that an entry waits for. A warp has a thread for each.
  struct Watch {
    const Tally* word;  // null for none
    std::uint32_t needed;
    std::uint32_t bad_bits;
    std::uint32_t meaning;  // of those

    [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t judge(Tally tally) const {
      return (is_past(needed, static_cast<std::uint32_t>(tally >> 32U)) ? missing : 0) |
             ((static_cast<std::uint32_t>(tally) & bad_bits) != 0 ? meaning : 0);
    }
  };

  [[nodiscard]] CAGTP_HOST_DEVICE QueueTask<Team> task() const { return {shared_, team_, state_}; }

  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t rank_in_warp() const {
    return team_.rank() % Team::front_size;
  }

  /// The entry's waits come first, and then the round before.
  [[nodiscard]] CAGTP_HOST_DEVICE Watch watch(const Round& round, std::uint32_t number) const {
    const Stage& stage = state_.node.stage;
    const Stage::Wait wait = stage.waits[number % Stage::most_waits];
    const RoundCounter rounds{round, stage.lanes};
    const bool is_wait = number < state_.node.edge_count;
    const bool is_round = number == Stage::most_waits && (stage.flags & Stage::first) != 0;
    const Tally* word = &counters_of(round, is_wait ? wait.counter() : 0).arrived;
    const std::uint32_t needed = is_wait ? round.epoch * wait.arrivals() : rounds.needed();
    const auto bad_bits = is_wait ? UINT32_MAX : static_cast<std::uint32_t>(rounds.called_off());
    return {is_wait || is_round ? word : nullptr, is_wait || is_round ? needed : 0, bad_bits,
            is_wait ? spoiled : called_off};
  }

  /// Adds the contributions in the order that `total` would.
  CAGTP_HOST_DEVICE std::uint32_t gather(const ContributionCell* cells, std::uint32_t count,
                                         std::uint32_t epoch) {
    Sums sums{};
    std::uint32_t seen = 0;
    for (std::uint32_t first = rank_in_warp(); first < count;
         first += parts_a_lot * Team::front_size) {
      Contribution lot[parts_a_lot];
      for (std::uint32_t k = 0; k < parts_a_lot; ++k) {
        const std::uint32_t at = first + k * Team::front_size;
        seen |= cells[at < count ? at : first].sealed.peek(lot[k], epoch) ? 0 : missing;
      }
      for (std::uint32_t k = 0; k < parts_a_lot; ++k) {
        sums += first + k * Team::front_size < count ? ContributionCell::sums_of(lot[k]) : Sums{};
        seen |= (lot[k].key & Contribution::spoiled) != 0 ? spoiled : 0;
      }
      if (first == 0) {
        state_.lane.sums.gathered_from = lot[0].key;
      }
    }
    team_.gathered()[rank_in_warp()] = sums;
    return seen;
  }

  /// By one thread.
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static Turn look_around(Team& team, bool waits) {
    const LaneWait self{team.queue_shared(), team, team.queue_state()};
    const QueueTask<Team> task = self.task();
    const std::uint32_t cancelled = load(self.shared_.cancelled[task.current().job]);
    const auto survey = task.queue().survey();
    const std::uint32_t looked = load(self.shared_.common.device->inbox_looked);
    self.team_.hear_requests();
    const std::uint64_t now = self.team_.now();
    if (survey.has_work()) {
      return Turn::hand_back;
    }
    const Stage& stage = self.state_.node.stage;
    const std::uint32_t patience =
        inbox_interval_ns + (stage.lanes - 1U - stage.lane) * inbox_delay_per_lane_ns;
    const auto time = static_cast<std::uint32_t>(now);
    if (self.team_.must_leave(now) || (HostInbox<Team>::is_neglected(time, looked, patience) &&
                                       task.inbox().has_mail(time, looked, true))) {
      return Turn::pause;
    }
    if (waits && Team::lane_polls == 1) {
      self.team_.yield();
    }
    return cancelled != 0 ? Turn::cancel : Turn::run;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
};

}  // namespace cagtp::detail
