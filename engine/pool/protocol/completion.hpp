#pragma once

#include <cstdint>

#include "engine/pool/protocol/chain.hpp"
#include "engine/pool/protocol/lane_signals.hpp"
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
  CAGTP_HOST_DEVICE Action conclude(bool ran) {
    Message& message = task_.current();
    const bool is_errand = state_.is_errand != 0 && message.op == Op::task;
    state_.is_errand = 0;
    if (is_errand && (state_.failed | state_.spawned) == 0) {
      return end_errand();
    }
    if (ran) {
      const bool chained = task_.is_token() && (state_.node.flags & Node::chained) != 0 &&
                           (state_.failed | state_.spawned) == 0;
      const std::uint64_t now = team_.now();
      task_.account(now);
      if (chained) {
        Chain<Team>{shared_, team_, state_}.follow(now);
        return task_.go_on(now);
      }
    } else if (state_.verdict == Verdict::cancelled) {
      shared_.children.release(message);
      message.flags |= Message::skip | Message::spoiled;
    } else if (hand_on()) {
      state_.worker.has_current = 0;
      return Action::choose;
    }
    state_.worker.has_current = state_.worker.claim = 0;
    if (task_.is_staged()) {
      // Spawned in a lane, which waits for it.
      state_.spawned = 0;
      fence();
      fetch_add(task_.ended_tally(), tally_one + ((message.flags & Message::spoiled) != 0 ? 1 : 0));
      return Action::choose;
    }
    return end_share() ? follow_end() : Action::choose;
  }

  /// When a lane cannot go on now.
  CAGTP_HOST_DEVICE Action put_lane_aside() {
    const LaneState::Turn turn = state_.lane.turn;
    state_.continued = 0;
    state_.worker.has_current = turn == LaneState::Turn::pause ? 1 : 0;
    Message& token = task_.current();
    if (turn == LaneState::Turn::hand_back) {
      task_.queue().push(token);
    } else if (turn == LaneState::Turn::leave) {
      const std::uint32_t lanes = state_.node.stage.lanes;
      Tally& left = counters_of(task_.round(), 0).ended;
      fence();
      if (arrive(left, lanes, token.flags)) {
        store(left, 0);
        RoundCounter{task_.round(), lanes}.clear();
        end_job(token);
      }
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

  /// Reports that job, and takes its follower if one waits. One fence covers all that
  /// this worker has learnt of, so no task needs the system's fence itself.
  CAGTP_HOST_DEVICE void end_job(Message ended) {
    ended.op = Op::finished;
    // The ticket comes before the fence, so the host hears of the follower's end after this one.
    auto ticket = ReportTickets::take(shared_.common, 1);
    Succession::note_outcome(shared_.jobs[ended.job], (ended.flags & Message::spoiled) != 0);
    publish(shared_.common, shared_.writes_host_memory);
    if (Succession::end(shared_, ended.job, task_.current())) {
      open_job(shared_.jobs, task_.current(), team_.now());
      state_.worker.has_current = state_.continued = 1;
    }
    ticket.post(shared_.common, team_, ended);
    team_.tell_host();
    if ((ended.flags & Message::in_plan) != 0) {
      state_.inbox.crowded = 0;  // the host's next message is near
    }
  }

  CAGTP_HOST_DEVICE Action end_errand() {
    HostInbox<Team> inbox = task_.inbox();
    const std::uint64_t answer = Team::keeps_inbox ? inbox.bid() : UINT64_MAX;
    state_.worker.has_current = 0;
    end_job({.job = task_.current().job});
    const std::uint64_t now = state_.idle_since = team_.now();
    const bool keeps = inbox.resume(answer, static_cast<std::uint32_t>(now));
    if (keeps && state_.worker.has_current == 0 && !team_.must_leave(now)) {
      team_.pause_for_answer();
      return Action::poll;
    }
    inbox.leave();
    return Action::choose;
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

  /// Once a node or a single task is complete.
  CAGTP_HOST_DEVICE Action follow_end() {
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
      if (node.edge_count == 1 && node.edges[0].closes != 0 && next.epoch == next.last_epoch) {
        // No token need go to the last gate, which would only end the job.
        const Edge edge = node.edges[0];
        fence();
        if (!arrive(counters_of(next, edge.node).arrived, edge.waits * next.epoch, ended.flags)) {
          return Action::choose;
        }
        job_over = true;
      } else if ((node.flags & Node::last) != 0) {
        job_over = spoiled || next.epoch == next.last_epoch ||
                   (next.flag != nullptr && load(*next.flag) != 0);
        next.epoch += job_over ? 0 : 1;
        next.first_id += node.position + node.count;
      }
    }
    if (job_over) {
      end_job(ended);
      return Action::choose;
    }
    if (task_.stamper().active()) {
      next.released = static_cast<std::uint32_t>(team_.now());
    }
    ended.op = Op::token;
    ended.flags = Message::in_plan | (spoiled ? Message::spoiled : 0);
    return Action::release;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
