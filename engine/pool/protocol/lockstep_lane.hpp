#pragma once

#include <cstdint>

#include "engine/pool/protocol/ticket_queue.hpp"

namespace cagtp::detail {

/// What the threads of a worker share while it holds a lane.
struct LaneState {
  enum class Turn : std::uint32_t {
    run,        // the current message names a task that may start
    pass,       // the lane has no task, or no further task, in this node
    pause,      // the inbox or the time slice is due; the lane stays with this worker
    hand_back,  // other work waits for a worker, so the lane goes back to the queue
    leave,      // the plan is over for this lane
  };
  Turn turn;
  std::uint32_t lane;
  std::uint32_t resumed;  // it has run its first task of the node, and claims the others
  // For the rear thread, which must read nothing that the front changes meanwhile.
  std::uint32_t spoiled;
  std::uint32_t period;
};

/// Runs a plan that is a line of stages, each after the whole of the one before.
///
/// Releasing a wide batch through the queue takes some ten trips to memory, one after another. Here
/// a worker takes a *lane* once and walks the line with it, round after round. A lane has a fixed
/// token in each node, so the worker fetches its next task while it waits, and a dependency costs a
/// fence, an addition and a poll.
///
/// Between two tasks the team's rear thread makes the fence and the addition, while its front
/// fetches and polls. The team meets again only when there is a task to start.
///
/// No lane needs a particular worker. One that waits while the queue holds other work goes back
/// into the queue, so any number of free workers finishes the plan.
///
/// The line's one word of progress holds the tokens ended in its upper half. Its lower half holds
/// `halted` and the spawned tasks that have not ended. Where the plan has a flag, whoever ends a
/// round reads that, and then halts or counts once more.
template <class Team>
class LockstepLane {
 public:
  using Turn = LaneState::Turn;

  /// `node` is the node of the current message.
  CAGTP_HOST_DEVICE LockstepLane(const QueueSharedState& shared, Team& team, WorkerState& worker,
                                 Node& node, LaneState& state)
      : shared_{shared}, team_{team}, worker_{worker}, node_{node}, state_{state} {}

  /// By all threads. A lane travels as a token whose index is its number.
  CAGTP_HOST_DEVICE void begin() {
    if (leads()) {
      state_ = {Turn::pass, message().index, message().flags & std::uint32_t{Message::resumed},
                message().flags & std::uint32_t{Message::spoiled}, node_.stage.period};
    }
    team_.sync();
  }

  /// By the leader, once `next_task` has returned false. Says what the lane does now.
  CAGTP_HOST_DEVICE Turn suspend() {
    message().index = state_.lane;
    message().flags &= ~Message::resumed;
    message().flags |= state_.resumed != 0 ? Message::resumed : 0;
    return state_.turn;
  }

  /// By all threads. True once the current message names a task that may start, with its descriptor
  /// fetched. `looked` is when this worker last looked at the inbox.
  CAGTP_HOST_DEVICE bool next_task(const std::uint32_t& looked) {
    if (team_.in_front()) {
      find_task(looked);
    }
    team_.sync();
    return state_.turn == Turn::run;
  }

  [[nodiscard]] CAGTP_HOST_DEVICE typename Team::NodeOnItsWay request_next() const {
    return team_.request(round().nodes + node_.stage.next);
  }

  /// Whether the lane has one task in its node. Ask before the team meets after that task.
  [[nodiscard]] CAGTP_HOST_DEVICE bool has_one_task() const { return node_.tokens == node_.count; }

  /// By all threads, after a task.
  CAGTP_HOST_DEVICE void end_task(typename Team::NodeOnItsWay next, bool was_only,
                                  bool writes_host_memory) {
    if (was_only && team_.is_rear()) {
      publish(shared_.common, writes_host_memory);
      count_token();
    }
    if (was_only && team_.in_front()) {
      move_on(next);
    } else if (leads()) {
      state_.resumed = 1;
    }
  }

  /// Holds the next stage back for a task that is being spawned.
  CAGTP_HOST_DEVICE static void count_spawn(const Round& of) { fetch_add(progress(of), 1); }

  /// After a fence, when such a task has ended.
  CAGTP_HOST_DEVICE static void end_spawned(const Round& of, const Stage& stage, bool spoiled) {
    spoiled ? halt(of) : count(of, stage.period, ~Tally{0});
  }

  /// By the last lane to leave. Every run of a line counts from 0.
  CAGTP_HOST_DEVICE static void clear(const Round& of) {
    store(progress(of), 0);
    store(counters_of(of, 0).ended, 0);
    for (std::uint32_t node = 1; node < of.node_count; ++node) {
      store(counters_of(of, node).claimed, 0);
    }
    fence();
  }

 private:
  static constexpr Tally halted = Tally{1} << 31U;
  static constexpr std::uint32_t polls_when_alone = 64;
  static constexpr std::uint32_t polls_with_backlog = 4;
  /// A look at the inbox holds up every lane, so it is rare, and falls to the last lanes first:
  /// they have the fewest tokens.
  static constexpr std::uint32_t poll_interval_ns = 200'000;
  static constexpr std::uint32_t poll_delay_per_lane_ns = 50'000;

  [[nodiscard]] CAGTP_HOST_DEVICE bool leads() const { return team_.rank() == 0; }
  [[nodiscard]] CAGTP_HOST_DEVICE Message& message() const { return worker_.current; }
  [[nodiscard]] CAGTP_HOST_DEVICE Round& round() const { return message().payload.round; }
  /// This lane's token of the node; past the last if it has none.
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t token() const {
    return state_.lane - node_.stage.first_lane;
  }
  CAGTP_HOST_DEVICE static Tally& progress(const Round& of) { return counters_of(of, 0).arrived; }
  CAGTP_HOST_DEVICE static void halt(const Round& of) { fetch_or(progress(of), halted); }

  CAGTP_HOST_DEVICE static void count(const Round& of, std::uint32_t period, Tally amount) {
    if (of.flag == nullptr) {
      fetch_add(progress(of), amount);
      return;
    }
    const Tally total = fetch_add(progress(of), amount) + amount;
    if (static_cast<std::uint32_t>(total) != 0 ||
        (static_cast<std::uint32_t>(total >> 32U) + 1) % period != 0) {
      return;
    }
    acquire_fence();
    if (load(*of.flag) != 0) {
      halt(of);
    } else {
      fetch_add(progress(of), tally_one);
    }
  }

  /// After a fence. A token that failed is never counted, so its own stage goes on and the later
  /// ones do not.
  CAGTP_HOST_DEVICE void count_token() {
    state_.spoiled != 0 ? halt(round()) : count(round(), state_.period, tally_one);
  }

  /// By the front: goes along the line until the turn is other than to pass.
  CAGTP_HOST_DEVICE void find_task(const std::uint32_t& looked) {
    team_.sync_front();
    for (bool over = state_.turn == Turn::leave; !over; over = state_.turn == Turn::leave) {
      const bool mine = token() < node_.tokens;
      const bool remote = mine && (node_.flags & Node::remote) != 0;
      const bool known = state_.resumed == 0 || node_.payload.remote.stride == 0;
      if (remote && known) {
        fetch_descriptor(token());
      }
      team_.sync_front();
      if (leads()) {
        state_.turn = mine ? take_turn(looked) : Turn::pass;
      }
      team_.sync_front();
      if (state_.turn != Turn::pass) {
        if (state_.turn == Turn::run && remote && !known) {
          fetch_descriptor(message().index);
        }
        return;
      }
      const auto next = request_next();
      if (mine && leads()) {
        fence();
        count_token();
      }
      move_on(next);
      team_.sync_front();
    }
  }

  CAGTP_HOST_DEVICE void fetch_descriptor(std::uint32_t index) {
    const Remote& remote = node_.payload.remote;
    team_.fetch_parameters(remote.first + std::size_t{remote.stride} * index, remote.bytes);
  }

  /// By the front: goes to the next node.
  CAGTP_HOST_DEVICE void move_on(typename Team::NodeOnItsWay next) {
    team_.sync_front();
    if (leads()) {
      state_.resumed = 0;
      message().node = node_.stage.next;
      if ((node_.flags & Node::last) != 0) {
        state_.turn = round().epoch == round().last_epoch ? Turn::leave : Turn::pass;
        round().epoch += 1;
        round().first_id += node_.position + node_.count;
      }
    }
    team_.sync_front();
    team_.receive(node_, next);
  }

  /// By the leader of a lane that has a token in the node.
  CAGTP_HOST_DEVICE Turn take_turn(std::uint32_t looked) {
    if (const Turn turn = await(looked); turn != Turn::run) {
      return turn;
    }
    if (state_.resumed != 0) {
      message().index = claim_task(round(), message().node, node_);
      return message().index < node_.count ? Turn::run : Turn::pass;
    }
    message().index = token();
    if (shared_.stamps.cells != nullptr) {
      round().released = static_cast<std::uint32_t>(team_.now());
    }
    return Turn::run;
  }

  /// Tasks spawned by a stage hold back only the next one.
  [[nodiscard]] CAGTP_HOST_DEVICE bool may_start(Tally seen, std::uint32_t needed) const {
    const auto ended = static_cast<std::uint32_t>(seen >> 32U);
    return ended > needed || (ended == needed && (seen & (halted - 1)) == 0) || state_.resumed != 0;
  }

  /// Waits for the stages before the node's.
  CAGTP_HOST_DEVICE Turn await(std::uint32_t looked) {
    const TicketQueue<Team> queue{shared_, team_, worker_};
    const Tally& word = progress(round());
    const std::uint32_t needed = (round().epoch - 1) * node_.stage.period + node_.stage.before;
    for (;; team_.yield()) {
      Tally seen = load(word);
      const std::uint32_t cancelled = load(shared_.cancelled[message().job]);
      const auto waiting = queue.waiting();
      const bool backlog = queue.has_backlog();
      const std::uint32_t inbox_looked = load(shared_.common.device->inbox_looked);
      const std::uint64_t now = team_.now();
      if (cancelled != 0) {
        message().flags |= Message::spoiled;
        halt(round());
        return Turn::leave;
      }
      if (waiting.top() != 0) {
        return Turn::hand_back;
      }
      if (team_.must_leave(now)) {
        return Turn::pause;
      }
      if (const auto time = static_cast<std::uint32_t>(now); time - looked >= poll_interval_ns) {
        if (backlog) {
          return Turn::hand_back;
        }
        const std::uint32_t lanes_after = node_.stage.lanes - 1 - state_.lane;
        if (time - inbox_looked >= poll_interval_ns + lanes_after * poll_delay_per_lane_ns) {
          return Turn::pause;
        }
      }
      for (std::uint32_t polls = backlog ? polls_with_backlog : polls_when_alone;
           !may_start(seen, needed) && (seen & halted) == 0 && polls > 0; --polls) {
        seen = load(word);
      }
      if (may_start(seen, needed)) {
        acquire_fence();
        return Turn::run;
      }
      if ((seen & halted) != 0) {
        return Turn::leave;
      }
      if (backlog) {
        return Turn::hand_back;
      }
    }
  }

  const QueueSharedState& shared_;
  Team& team_;
  WorkerState& worker_;
  Node& node_;
  LaneState& state_;
};

}  // namespace cagtp::detail
