#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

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
template <class Team>
class LockstepLane {
 public:
  using Turn = LaneState::Turn;

  CAGTP_HOST_DEVICE LockstepLane(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared},
        team_{team},
        node_{state.node},
        lane_{state.lane},
        inbox_{state.inbox},
        task_{shared, team, state} {}

  /// By all threads. A lane travels as a token whose index is its number.
  CAGTP_HOST_DEVICE void begin() {
    if (task_.leads()) {
      lane_ = {Turn::pass, task_.current().index,
               task_.current().flags & std::uint32_t{Message::resumed},
               task_.current().flags & std::uint32_t{Message::spoiled}, node_.stage.period};
    }
    team_.sync();
  }

  /// By the leader, once `next_task` has returned false. Says what the lane does now.
  CAGTP_HOST_DEVICE Turn suspend() {
    task_.current().index = lane_.number;
    task_.current().flags &= ~Message::resumed;
    task_.current().flags |= lane_.resumed != 0 ? Message::resumed : 0;
    return lane_.turn;
  }

  /// By all threads. True once the current message names a task that may start, with its descriptor
  /// fetched.
  CAGTP_HOST_DEVICE bool next_task() {
    if (team_.in_front()) {
      find_task();
    }
    team_.sync();
    return lane_.turn == Turn::run;
  }

  /// By all threads, before a task.
  [[nodiscard]] CAGTP_HOST_DEVICE typename Team::NodeOnItsWay request_next() const {
    return team_.request(round().nodes + node_.stage.next);
  }

  /// By all threads, as each leaves the task.
  CAGTP_HOST_DEVICE Next advance(std::uint64_t started, typename Team::NodeOnItsWay successor) {
    // Read before the team meets, since the front replaces the node after that.
    const bool was_only = node_.tokens == node_.count;
    team_.sync();
    if (task_.leads()) {
      task_.account(started, team_.now());
    }
    if (was_only && team_.is_rear()) {
      fence();
      count_token();
    }
    if (was_only && team_.in_front()) {
      move_on(successor);
    } else if (task_.leads()) {
      lane_.resumed = 1;
    }
    return Next::lockstep;
  }

 private:
  static constexpr std::uint32_t polls_when_alone = 64;
  static constexpr std::uint32_t polls_with_backlog = 4;
  /// A look at the inbox holds up every lane, so it is rare, and falls to the last lanes first:
  /// they have the fewest tokens.
  static constexpr std::uint32_t poll_interval_ns = 200'000;
  static constexpr std::uint32_t poll_delay_per_lane_ns = 50'000;

  [[nodiscard]] CAGTP_HOST_DEVICE Round& round() const { return task_.current().payload.round; }
  /// This lane's token of the node; past the last if it has none.
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t token() const {
    return lane_.number - node_.stage.first_lane;
  }

  /// After a fence. A token that failed is never counted, so its own stage goes on and the later
  /// ones do not.
  CAGTP_HOST_DEVICE void count_token() {
    lane_.spoiled != 0 ? LineProgress::halt(round())
                       : LineProgress::count(round(), lane_.period, tally_one);
  }

  /// By the front: goes along the line until the turn is other than to pass.
  CAGTP_HOST_DEVICE void find_task() {
    team_.sync_front();
    for (bool over = lane_.turn == Turn::leave; !over; over = lane_.turn == Turn::leave) {
      const bool mine = token() < node_.tokens;
      const bool remote = mine && (node_.flags & Node::remote) != 0;
      const bool known = lane_.resumed == 0 || node_.payload.remote.stride == 0;
      if (remote && known) {
        fetch_descriptor(token());
      }
      team_.sync_front();
      if (task_.leads()) {
        lane_.turn = mine ? take_turn() : Turn::pass;
      }
      team_.sync_front();
      if (lane_.turn != Turn::pass) {
        if (lane_.turn == Turn::run && remote && !known) {
          fetch_descriptor(task_.current().index);
        }
        return;
      }
      const auto next = request_next();
      if (mine && task_.leads()) {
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
    if (task_.leads()) {
      lane_.resumed = 0;
      task_.current().node = node_.stage.next;
      if ((node_.flags & Node::last) != 0) {
        lane_.turn = round().epoch == round().last_epoch ? Turn::leave : Turn::pass;
        round().epoch += 1;
        round().first_id += node_.position + node_.count;
      }
    }
    team_.sync_front();
    team_.receive(node_, next);
  }

  /// By the leader of a lane that has a token in the node.
  CAGTP_HOST_DEVICE Turn take_turn() {
    if (const Turn turn = await(); turn != Turn::run) {
      return turn;
    }
    if (lane_.resumed != 0) {
      task_.current().index = claim_task(round(), task_.current().node, node_);
      return task_.current().index < node_.count ? Turn::run : Turn::pass;
    }
    task_.current().index = token();
    if (shared_.stamps.cells != nullptr) {
      round().released = static_cast<std::uint32_t>(team_.now());
    }
    return Turn::run;
  }

  /// Tasks spawned by a stage hold back only the next one.
  [[nodiscard]] CAGTP_HOST_DEVICE bool may_start(Tally seen, std::uint32_t needed) const {
    const auto ended = static_cast<std::uint32_t>(seen >> 32U);
    return ended > needed || (ended == needed && (seen & (LineProgress::halted - 1)) == 0) ||
           lane_.resumed != 0;
  }

  /// Waits for the stages before the node's.
  CAGTP_HOST_DEVICE Turn await() {
    const TicketQueue<Team> queue = task_.queue();
    const std::uint32_t looked = inbox_.glanced;
    const Tally& word = LineProgress::word(round());
    const std::uint32_t needed = (round().epoch - 1) * node_.stage.period + node_.stage.before;
    for (;; team_.yield()) {
      Tally seen = load(word);
      const std::uint32_t cancelled = load(shared_.cancelled[task_.current().job]);
      const auto waiting = queue.waiting();
      const bool backlog = queue.has_backlog();
      const std::uint32_t inbox_looked = load(shared_.common.device->inbox_looked);
      const std::uint64_t now = team_.now();
      if (cancelled != 0) {
        task_.current().flags |= Message::spoiled;
        LineProgress::halt(round());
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
        const std::uint32_t lanes_after = node_.stage.lanes - 1 - lane_.number;
        if (time - inbox_looked >= poll_interval_ns + lanes_after * poll_delay_per_lane_ns) {
          return Turn::pause;
        }
      }
      for (std::uint32_t polls = backlog ? polls_with_backlog : polls_when_alone;
           !may_start(seen, needed) && (seen & LineProgress::halted) == 0 && polls > 0; --polls) {
        seen = load(word);
      }
      if (may_start(seen, needed)) {
        acquire_fence();
        return Turn::run;
      }
      if ((seen & LineProgress::halted) != 0) {
        return Turn::leave;
      }
      if (backlog) {
        return Turn::hand_back;
      }
    }
  }

  const QueueSharedState& shared_;
  Team& team_;
  Node& node_;
  LaneState& lane_;
  const InboxState& inbox_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
