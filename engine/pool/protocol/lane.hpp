#pragma once

#include <cstdint>

#include "engine/pool/protocol/lane_wait.hpp"

namespace cagtp::detail {

/// Runs one *lane* of a plan: a list of entries that the host has laid out, round after round.
///
/// Releasing a task through the queue takes some ten trips to memory, one after another. A lane
/// knows its next task, so the worker fetches it and runs its prologue while it waits, and a
/// dependency costs a fence, an addition and a poll. Each entry descends from the one before it,
/// so the order of a lane delays no task, and what a failure spoils is the rest of the lane.
///
/// No lane needs a particular worker. One that waits while the queue holds other work goes back
/// into the queue, so any number of free workers finishes the plan. It travels as a token whose
/// index counts from its entry's first task.
template <class Team>
class Lane {
 public:
  using Turn = LaneState::Turn;

  CAGTP_HOST_DEVICE Lane(const QueueSharedState& shared, Team& team, QueueState& state)
      : team_{team},
        state_{state},
        node_{state.node},
        lane_{state.lane},
        task_{shared, team, state},
        wait_{shared, team, state} {}

  /// By all threads, with the entry fetched.
  CAGTP_HOST_DEVICE Next begin() {
    team_.sync();
    if (team_.in_front()) {
      find_task(team_, false, 0);
    }
    team_.sync();
    return outcome();
  }

  /// By the front, before a task. The leader may get the counter's answer to the task's claim.
  CAGTP_HOST_DEVICE std::uint32_t look_ahead() {
    team_.prefetch(state_.next_node, round().nodes + node_.stage.next);
    if ((node_.flags & Node::remote) != 0) {
      const Remote next = node_.payload.entry.next;
      team_.prefetch(team_.spare_parameters(), next.first, next.bytes);
    }
    return lane_.claims_ahead != 0 && task_.leads() ? fetch_next(claimed()) : 0;
  }

  /// By all threads, as each leaves the task or the wait before it.
  ///
  /// Usually the lane just goes on to its next entry. One warp takes some five cycles for each
  /// instruction, so three share that: the second signals, the front steps, and the next task's
  /// last warp waits.
  CAGTP_HOST_DEVICE Next advance(std::uint32_t ahead) {
    const Arrival arrival{round(), node_.stage};
    if (!team_.all(next_is_usual())) {
      if (team_.in_front()) {
        find_task(team_, true, ahead);
      }
      team_.sync();
      return outcome();
    }
    // One thread that signalled first could stamp its end after a dependant's start.
    constexpr bool is_alone = Team::front_size == 1;
    if constexpr (is_alone) {
      stamp_end();
    }
    if (team_.is_second()) {
      arrival.send(false);
    }
    if (team_.in_front()) {
      if (task_.leads()) {
        arrival.contribute(lane_.sums, false);
      }
      if constexpr (!is_alone) {
        stamp_end();
      }
      step();
    }
    team_.follow_front();
    return Next::lane;
  }

 private:
  /// Message::index once the entry's tasks have run.
  static constexpr std::uint32_t all_run = UINT32_MAX;

  [[nodiscard]] CAGTP_HOST_DEVICE Message& token() const { return task_.current(); }
  [[nodiscard]] CAGTP_HOST_DEVICE Round& round() const { return token().payload.round; }
  [[nodiscard]] CAGTP_HOST_DEVICE bool is_wide() const { return node_.tokens < node_.count; }
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t& claimed() const {
    return counters_of(round(), node_.stage.batch_counter).claimed;
  }

  [[nodiscard]] CAGTP_HOST_DEVICE Next outcome() const {
    return lane_.turn == Turn::run ? Next::lane : Next::set_aside;
  }

  /// As far as this thread knows. It sees at least its own failure or child.
  [[nodiscard]] CAGTP_HOST_DEVICE bool next_is_usual() const {
    const std::uint32_t is_final = round().epoch == round().last_epoch ? Stage::last : 0;
    const std::uint32_t flags = (node_.stage.flags ^ Stage::plain) & (Stage::plain | is_final);
    return (flags | load(state_.failed) | load(state_.spawned) |
            static_cast<std::uint32_t>(load(lane_.awaited)) |
            static_cast<std::uint32_t>(wait_.is_due(team_.now()))) == 0;
  }

  CAGTP_HOST_DEVICE void stamp_end() {
    if (task_.stamper().active() && task_.leads()) {
      task_.stamp(team_.now(), marks());
    }
  }

  /// By the front: what `walk` would do after the signal, without its branches.
  CAGTP_HOST_DEVICE void step() {
    const std::uint32_t next = node_.stage.next;
    const bool was_remote = (node_.flags & Node::remote) != 0;
    const bool last = (node_.stage.flags & Stage::last) != 0;
    const std::uint32_t epoch = round().epoch + (last ? 1 : 0);
    const std::uint64_t first_id = round().first_id + (last ? node_.stage.tasks_a_round : 0);
    team_.sync_front();
    team_.receive(node_, state_.next_node);
    token().node = next;
    round().epoch = epoch;
    round().first_id = first_id;
    lane_.may_start = lane_.found_kept = lane_.sums.gathered_from = lane_.sums.contributed_to = 0;
    team_.sync_front();
    if ((node_.flags & Node::remote) != 0) {
      if (!was_remote) {
        task_.prefetch_descriptor(team_.spare_parameters(), node_, 0);
      }
      team_.receive(team_.parameters(), team_.spare_parameters(), node_.payload.remote.bytes);
      team_.sync_front();
    }
  }

  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void find_task(Team& team, bool after_task,
                                                            std::uint32_t ahead) {
    Lane{team.queue_shared(), team, team.queue_state()}.walk(after_task, ahead);
  }

  [[nodiscard]] CAGTP_HOST_DEVICE std::uint8_t marks() const {
    return (state_.failed != 0 ? trace::TaskRecord::failed : 0) |
           (lane_.was_early != 0 ? trace::TaskRecord::prologue : 0) |
           (lane_.found_kept != 0 ? trace::TaskRecord::kept : 0);
  }

  /// By the front: goes along the lane to a task, and fetches its descriptor.
  CAGTP_HOST_DEVICE void walk(bool after_task, std::uint32_t ahead) {
    team_.await_prefetch();
    team_.sync_front();
    // The next descriptor arrives during the fence.
    const bool moves = after_task && !is_wide();
    if (moves) {
      task_.prefetch_descriptor(team_.parameters(), state_.next_node, 0);
    }
    bool described = moves || (after_task && node_.payload.remote.stride == 0);
    Turn turn = Turn::run;
    if (task_.leads()) {
      turn = after_task ? end_task(ahead) : resume();
    }
    for (bool fetched = after_task; (turn = team_.from_leader(turn)) == Turn::pass;
         fetched = false) {
      if (!fetched) {
        team_.prefetch(state_.next_node, round().nodes + node_.stage.next);
      }
      turn = team_.from_leader(task_.leads() ? leave_entry() : turn);
      team_.receive(node_, state_.next_node);
      team_.sync_front();
      if (task_.leads() && turn == Turn::run) {
        turn = enter();
      }
      described = moves;
    }
    if (turn == Turn::run && !described) {
      task_.prefetch_descriptor(team_.parameters(), node_, token().index);
    }
    team_.await_prefetch();
    if (task_.leads()) {
      lane_.turn = turn;
    }
  }

  /// From here on, all by the leader. This is for a lane that has just come to the worker.
  CAGTP_HOST_DEVICE Turn resume() {
    team_.forget_kept();
    lane_ = {.looked = LaneWait<Team>::interval_of(team_.now()),
             .sums = {.gathered = team_.gathered()}};
    if (state_.verdict == QueueState::Verdict::cancelled || (token().flags & Message::skip) != 0) {
      return abandon();
    }
    return token().index == all_run ? end_entry() : Turn::run;
  }

  CAGTP_HOST_DEVICE Turn end_task(std::uint32_t ahead) {
    if (lane_.awaited != Turn::run) {
      return end_wait();
    }
    const std::uint64_t ended = task_.stamper().active() ? team_.now() : 0;
    token().flags |= (state_.failed != 0 ? Message::spoiled : 0) |
                     (state_.spawned != 0 ? Message::has_children : 0);
    const bool is_over = !is_wide() && state_.spawned == 0;
    if (is_over) {
      signal();
    }
    task_.stamp(ended, marks());
    const bool floods = task_.floods();
    state_.failed = state_.spawned = lane_.found_kept = 0;
    if (is_over) {
      return Turn::pass;
    }
    if (is_wide()) {
      const bool even = (node_.flags & Node::even) != 0;
      const std::uint32_t next =
          even ? task_.index() + node_.tokens
               : first_claim(round(), node_) +
                     (lane_.claims_ahead != 0 ? ahead : fetch_next(claimed()));
      // Near the batch's end, an idle lane could start a task sooner than one that has claimed it.
      lane_.claims_ahead = !even && next + 2U * node_.tokens < node_.count ? 1 : 0;
      if (next < node_.count) {
        token().index = next - node_.first_index;
        return floods ? Turn::hand_back : go_on();
      }
    }
    hold_contribution();
    token().index = all_run;
    return end_entry();
  }

  CAGTP_HOST_DEVICE Turn end_wait() {
    lane_.found_kept = 0;
    if (lane_.awaited == Turn::pass) {
      token().flags |= Message::spoiled;
      signal();
    } else if (lane_.awaited == Turn::leave) {
      round().epoch -= 1;
    }
    return lane_.awaited == Turn::cancel ? abandon() : lane_.awaited;
  }

  /// Once its tasks have run, here or on another worker.
  CAGTP_HOST_DEVICE Turn end_entry() {
    if ((token().flags & Message::has_children) != 0) {
      if (const Turn turn = wait_.for_children(); turn != Turn::run) {
        return turn;
      }
      token().flags &= ~Message::has_children;
    }
    if ((token().flags & Message::skip) != 0) {
      return Turn::leave;
    }
    recall_contribution();
    signal();
    return Turn::pass;
  }

  /// Every lane learns for itself that the plan is cancelled, so none needs a signal.
  CAGTP_HOST_DEVICE Turn abandon() {
    token().flags |= Message::skip | Message::spoiled;
    return end_entry();
  }

  CAGTP_HOST_DEVICE Turn go_on() {
    const Turn turn = wait_.between_tasks();
    return turn == Turn::cancel ? abandon() : turn;
  }

  CAGTP_HOST_DEVICE Turn leave_entry() {
    if ((node_.stage.flags & Stage::last) != 0) {
      if (round().epoch == round().last_epoch || (token().flags & Message::spoiled) != 0) {
        return Turn::leave;
      }
      round().epoch += 1;
      round().first_id += node_.stage.tasks_a_round;
    }
    token().node = node_.stage.next;
    token().index = 0;
    return Turn::run;
  }

  CAGTP_HOST_DEVICE Turn enter() {
    lane_.may_start = lane_.sums.gathered_from = lane_.sums.contributed_to = 0;
    if ((token().flags & Message::spoiled) != 0) {
      signal();
      return Turn::pass;
    }
    if ((node_.stage.flags & Stage::forgets) != 0) {
      team_.forget_kept();
    }
    return go_on();
  }

  /// Tells those that wait for the entry. A contribution goes first, since it needs no fence.
  CAGTP_HOST_DEVICE void signal() { send_signals(team_); }
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void send_signals(Team& team) {
    Lane self{team.queue_shared(), team, team.queue_state()};
    const bool spoiled = (self.token().flags & Message::spoiled) != 0;
    const Arrival arrival{self.round(), self.node_.stage};
    arrival.contribute(self.lane_.sums, spoiled);
    arrival.send(spoiled);
  }

  /// While its children run the lane may change workers, so the contribution waits in its cell,
  /// under a sequence number that nobody looks for.
  static constexpr std::uint32_t held_offset = 0x8000;
  CAGTP_HOST_DEVICE void hold_contribution() {
    Arrival{round(), node_.stage}.contribute(lane_.sums, false, held_offset);
  }

  CAGTP_HOST_DEVICE void recall_contribution() {
    if (node_.stage.own_contribution != 0) {
      Contribution held{};
      ContributionCell::at(round(), node_.stage.own_contribution)
          .sealed.peek(held, round().epoch + held_offset);
      lane_.sums.contributed = ContributionCell::sums_of(held);
      lane_.sums.contributed_to = held.key;
    }
  }

  Team& team_;
  QueueState& state_;
  Node& node_;
  LaneState& lane_;
  QueueTask<Team> task_;
  LaneWait<Team> wait_;
};

}  // namespace cagtp::detail
