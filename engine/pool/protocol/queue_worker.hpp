#pragma once

#include <cstdint>

#include "engine/pool/protocol/completion.hpp"
#include "engine/pool/protocol/lockstep_lane.hpp"
#include "engine/pool/protocol/sweep.hpp"

namespace cagtp::detail {

/// One worker of the device queue: a thread block on a GPU, a thread on a CPU.
///
/// The Team says how its threads meet, wait and run a task. Thread 0 leads: between two `sync`s
/// either it alone works, or all threads work on what it has left in the state.
template <class Team>
class QueueWorker {
 public:
  CAGTP_HOST_DEVICE QueueWorker(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state}, task_{shared, team, state} {}

  /// Returns when the workers retire. Those of a later launch go on where these stopped.
  CAGTP_IN_LINE CAGTP_HOST_DEVICE void serve() {
    if (task_.leads()) {
      state_.worker = shared_.worker_states[team_.worker()];
      state_.inbox = {};
      task_.inbox().expect();
      state_.continued = state_.spawned = state_.failed = state_.ready_count = 0;
      task_.stamper().open();
      Completion<Team>{shared_, team_, state_}.unpark();
    }
    for (Action last = Action::choose; last != Action::quit;) {
      if (task_.leads() && (last != Action::run || state_.action == Action::choose)) {
        choose(last == Action::admit);
      }
      team_.sync();
      last = state_.action;
      if (last == Action::run) {
        run_current();
      } else if (last == Action::release) {
        Release<Team>{shared_, team_, state_}.run();
      } else if (last == Action::admit) {
        task_.inbox().admit();
      }
    }
    if (task_.leads()) {
      task_.inbox().leave();
      task_.stamper().close();
      Completion<Team>{shared_, team_, state_}.park();
      shared_.worker_states[team_.worker()] = state_.worker;
    }
  }

 private:
  using Action = QueueState::Action;
  using Verdict = QueueState::Verdict;

  /// By the leader: waits until there is something to do, and leaves it in `action`.
  CAGTP_HOST_DEVICE void choose(bool after_admit) {
    WorkerState& worker = state_.worker;
    std::uint64_t now = team_.now();
    const std::uint64_t began = now;
    if (worker.has_current != 0 && state_.continued != 0 && !after_admit &&
        task_.go_on(now) == Action::run) {
      state_.action = Action::run;
      return;
    }
    if (after_admit && (!Team::keeps_inbox || worker.has_current != 0)) {
      task_.inbox().leave();
    }
    if (!after_admit && !team_.must_leave(now) &&
        task_.inbox().glance(static_cast<std::uint32_t>(now))) {
      state_.action = Action::admit;
      return;
    }
    // A look at the inbox that let nothing in must not keep this worker from its own queue.
    for (bool may_look = !after_admit;; may_look = true, now = team_.now()) {
      team_.listen();
      if (team_.must_leave(now) && leave()) {
        state_.action = Action::quit;
        return;
      }
      if (worker.has_current == 0) {
        state_.continued = 0;
        if (worker.holds == WorkerState::none) {
          task_.queue().get_in_line();
        }
      }
      if (worker.has_current != 0 || task_.queue().redeem()) {
        if (task_.current().op == Op::wake) {
          worker.has_current = 0;
          continue;
        }
        task_.inbox().leave();
        state_.action = team_.wake_up() ? Action::run : Action::quit;
        return;
      }
      if (!may_look) {
        continue;
      }
      if (task_.inbox().watch(static_cast<std::uint32_t>(now), now - began)) {
        state_.action = team_.wake_up() ? Action::admit : Action::quit;
        return;
      }
      if (team_.idle(now - began, false)) {
        state_.action = Action::quit;
        return;
      }
    }
  }

  /// Others may still need the cell of the held ticket, so this stays until they all leave. False
  /// if the host has taken its request back before that.
  CAGTP_HOST_DEVICE bool leave() {
    task_.inbox().leave();
    while (!team_.all_leave()) {
      if (state_.worker.holds == WorkerState::held) {
        task_.queue().redeem();
      }
      team_.ask_host();
      if (!team_.must_leave(team_.now())) {
        return !team_.wake_up();
      }
      team_.yield();
    }
    return true;
  }

  /// By all threads: runs the current message's task, and as many after it as its strategy finds.
  ///
  /// The tasks' code is inlined where the team runs them, so the strategies share this one loop.
  /// Each asks for what comes next before a task, and moves there after it.
  CAGTP_IN_LINE CAGTP_HOST_DEVICE void run_current() {
    LockstepLane<Team> lane{shared_, team_, state_};
    Chain<Team> chain{shared_, team_, state_};
    Sweep<Team> sweep{shared_, team_, state_};
    std::uint64_t started = 0;
    Next next = load_current();
    while (next == Next::lockstep ? lane.next_task() : next == Next::chain || next == Next::sweep) {
      typename Team::NodeOnItsWay successor{};
      typename QueueTask<Team>::Signals signals{};
      if (next == Next::chain) {
        successor = chain.request_next();
        signals = task_.read_signals();
      } else if (next == Next::lockstep) {
        successor = lane.request_next();
      }
      started = team_.now();
      if (task_.stamper().active() && task_.leads()) {
        task_.stamper().announce(started, task_.kind());
      }
      team_.run(task_.kind(), task_.descriptor(), task_.index(), task_);
      next = next == Next::lockstep ? lane.advance(started, successor)
             : next == Next::chain  ? chain.advance(started, successor, signals)
                                    : sweep.advance(started);
    }
    if (next == Next::lockstep) {
      team_.sync();
    }
    if (task_.leads()) {
      Completion<Team> completion{shared_, team_, state_};
      state_.action = next == Next::lockstep ? completion.put_lane_aside(lane.suspend())
                      : next == Next::choose ? Action::choose
                                             : completion.conclude(next == Next::conclude, started);
    }
  }

  /// By all threads: fetches what the current message refers to, and picks its strategy.
  CAGTP_HOST_DEVICE Next load_current() {
    const bool token = task_.is_token();
    const std::uint8_t flags = task_.current().flags;
    const bool continued = state_.continued != 0;
    const bool has_node = continued && (flags & Message::resumed) != 0;
    // These loads and the fetch are in flight together, and none is used before all are issued.
    const auto signals = task_.read_signals();
    if (has_node) {
      task_.fetch_descriptor();
    } else if (token) {
      team_.fetch(&state_.node, task_.current().payload.round.nodes + task_.current().node,
                  sizeof(Node));
    } else {
      task_.fetch_round();
    }
    if (task_.leads()) {
      state_.verdict = signals.cancelled != 0 ? Verdict::cancelled
                       : continued && signals.waiting.top() > task_.current().priority
                           ? Verdict::outranked
                           : Verdict::go;
    }
    team_.sync();

    if (token && (state_.node.flags & Node::staged) != 0) {
      LockstepLane<Team>{shared_, team_, state_}.begin();
      return Next::lockstep;
    }
    if (state_.verdict != Verdict::go || (flags & Message::skip) != 0 ||
        (token && state_.node.count == 0)) {
      team_.sync();
      return Next::pass_over;
    }
    if (task_.is_remote() && !has_node) {
      task_.fetch_descriptor();
      team_.sync();
    }
    return token ? Chain<Team>::strategy_for(state_.node) : Next::sweep;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
