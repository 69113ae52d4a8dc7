#pragma once

#include <cstdint>

#include "engine/pool/protocol/chain.hpp"
#include "engine/pool/protocol/release.hpp"

namespace cagtp::detail {

/// What the leader does with a token or a task that its team has stopped running: it goes on with
/// it, gives it back, or counts it as ended. Each call returns the worker's next action.
template <class Team>
class Completion {
 public:
  using Action = QueueState::Action;

  CAGTP_HOST_DEVICE Completion(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state}, task_{shared, team, state} {}

  /// After the current task has run or been passed over.
  CAGTP_HOST_DEVICE Action conclude(bool ran, std::uint64_t started) {
    Message& message = task_.current();
    const Node& node = state_.node;
    if (ran) {
      const std::uint64_t now = team_.now();
      const bool token = task_.is_token();
      const bool chained =
          token && (node.flags & Node::chained) != 0 && (state_.failed | state_.spawned) == 0;
      const std::uint32_t next = token && !chained ? next_task() : 0;
      task_.account(started, now);
      if (chained) {
        Chain<Team>{shared_, team_, state_}.follow(now);
        return task_.go_on(now);
      }
      if (token && next < node.count) {
        message.index = next;
        message.flags |= Message::resumed;
        return task_.go_on(now);
      }
    } else if (state_.verdict == Verdict::cancelled) {
      message.flags |= Message::skip | Message::spoiled;
      state_.worker.claim = 0;
    } else if (hand_on()) {
      state_.worker.has_current = 0;
      return Action::choose;
    }
    state_.worker.has_current = 0;
    if (task_.is_staged()) {
      state_.spawned = 0;
      fence();
      LineProgress::end_spawned(task_.round(), node.stage, (message.flags & Message::spoiled) != 0);
      fence();
      leave_line();
      return Action::choose;
    }
    return end_share() && begin_release() ? Action::release : Action::choose;
  }

  /// When a lane cannot go on now, for that reason.
  CAGTP_HOST_DEVICE Action put_lane_aside(LaneState::Turn turn) {
    state_.continued = state_.spawned = 0;
    state_.worker.has_current = turn == LaneState::Turn::pause ? 1 : 0;
    fence();
    if (turn == LaneState::Turn::hand_back) {
      task_.queue().push(task_.current());
    } else if (turn == LaneState::Turn::leave) {
      leave_line();
    }
    return Action::choose;
  }

  /// Once the workers have retired. The next launch may lack any worker, so none keeps anything.
  CAGTP_HOST_DEVICE void park() {
    task_.queue().step_out();
    if (state_.worker.has_current != 0) {
      state_.worker.has_current = 0;
      give_up([&](const Message& token) {
        shared_.parked[fetch_add(shared_.common.device->parked, 1)] = token;
      });
    }
  }

  /// As a launch begins: puts what was parked back into the queue.
  CAGTP_HOST_DEVICE void unpark() {
    std::int32_t& parked = shared_.common.device->parked;
    while (load(parked) > 0) {
      if (const std::int32_t count = fetch_add(parked, -1); count > 0) {
        task_.queue().push(shared_.parked[count - 1]);
      } else {
        fetch_add(parked, 1);
      }
    }
  }

 private:
  using Verdict = QueueState::Verdict;

  /// After a fence: counts a lane or a spawned task as gone. The last one ends the job.
  CAGTP_HOST_DEVICE void leave_line() {
    Message& message = task_.current();
    if (arrive(task_.ended_tally(), state_.node.stage.lanes, message.flags)) {
      LineProgress::clear(task_.round());
      message.op = Op::finished;
      task_.tell_host(message);
      task_.inbox().expect();
    }
  }

  /// Gives the current token back to the queue or to the host, if that is where it belongs.
  CAGTP_HOST_DEVICE bool hand_on() {
    Message& message = task_.current();
    if (state_.verdict == Verdict::outranked) {
      state_.spawned = 0;
      give_up([&](const Message& token) { task_.queue().push(token); });
      return true;
    }
    if (task_.is_token() && (state_.node.flags & Node::host_step) != 0 &&
        (message.flags & Message::skip) == 0) {
      message.op = Op::host_step;
      task_.tell_host(message);
      return true;
    }
    return false;
  }

  /// Hands the current token to `put`. A task that it has claimed ahead becomes a token of its own,
  /// which counts towards the node's end as a spawned task does.
  template <class Put>
  CAGTP_HOST_DEVICE void give_up(Put put) {
    Message token = task_.current();
    const std::uint32_t claim = state_.worker.claim;
    const bool splits = claim != 0 && claim < state_.node.count;
    state_.worker.claim = 0;
    token.flags |= claim != 0 ? Message::claimed : 0;
    if (splits) {
      fetch_add(task_.ended_tally(), -tally_one);
    }
    fence();
    for (int left = splits ? 2 : 1; left > 0; --left) {
      put(token);
      token.index = claim;
      token.flags &= ~Message::claimed;
    }
  }

  /// The token's next task, or a number past the node's last. With one queue for all, a token gets
  /// here only once its claim has found nothing.
  CAGTP_HOST_DEVICE std::uint32_t next_task() {
    const Node& node = state_.node;
    if (shared_.placing != Placing::shared || node.tokens == node.count) {
      return task_.current().index + node.tokens;
    }
    store(state_.worker.claim, 0);
    return node.count;
  }

  /// Counts the current token or task as ended. True if it was the last of its node or job; whoever
  /// tells others of that makes a fence first.
  CAGTP_HOST_DEVICE bool end_share() {
    Message& message = task_.current();
    const bool spawned = state_.spawned != 0;
    state_.spawned = 0;
    if (const std::uint32_t shares = task_.in_plan() ? state_.node.tokens : 1; shares > 1) {
      fence();
      return arrive(task_.ended_tally(), shares * task_.round().epoch, message.flags);
    }
    // A lone token counts only if tasks may have been spawned, so its tally starts from 0 each
    // time.
    if (!spawned && message.op != Op::spawned && (message.flags & Message::resumed) == 0) {
      return true;
    }
    fence();
    if (!arrive(task_.ended_tally(), 1, message.flags)) {
      return false;
    }
    store(task_.ended_tally(), 0);
    return true;
  }

  /// Once a node or a single task is complete. True if the team must Release.
  CAGTP_HOST_DEVICE bool begin_release() {
    const Node& node = state_.node;
    Message& ended = state_.ended;
    ended = task_.current();
    Round& next = ended.payload.round;
    const bool spoiled = (ended.flags & Message::spoiled) != 0;
    bool job_over = !task_.in_plan();
    if (!job_over) {
      if (!task_.is_token()) {
        next = state_.round;
      }
      if ((node.flags & Node::last) != 0) {
        job_over = spoiled || next.epoch == next.last_epoch ||
                   (next.flag != nullptr && load(*next.flag) != 0);
        next.epoch += job_over ? 0 : 1;
        next.first_id += node.position + node.count;
      }
    }
    if (job_over) {
      ended.op = Op::finished;
      task_.tell_host(ended);
      if (task_.in_plan()) {
        task_.inbox().expect();
      }
      return false;
    }
    if (task_.stamper().active()) {
      next.released = static_cast<std::uint32_t>(team_.now());
    }
    ended.op = Op::token;
    ended.flags = Message::in_plan | (spoiled ? Message::spoiled : 0);
    return true;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
