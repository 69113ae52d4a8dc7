#pragma once

#include <cstdint>

#include "engine/pool/protocol/completion.hpp"
#include "engine/pool/protocol/heirs.hpp"
#include "engine/pool/protocol/lane.hpp"
#include "engine/pool/protocol/sweep.hpp"

namespace cagtp::detail {

/// The task that a worker's team is running, as its Block sees it.
template <class Team>
class RunningTask : public QueueTask<Team> {
 public:
  CAGTP_HOST_DEVICE RunningTask(const QueueSharedState& shared, Team& team, QueueState& state,
                                bool in_lane)
      : QueueTask<Team>{shared, team, state},
        team_{team},
        state_{state},
        wait_{shared, team, state},
        spawner_{shared, team, state},
        in_lane_{in_lane} {}

  CAGTP_HOST_DEVICE void spawn(std::uint8_t kind, const auto& task, std::uint32_t bytes,
                               bool /*writes_host_memory*/) {
    spawner_.spawn(kind, task, bytes);
  }

  [[nodiscard]] CAGTP_HOST_DEVICE Loan loan() const {
    const bool keeps = in_lane_ && (state_.node.stage.flags & Stage::keeps) != 0;
    return {
        {team_.kept(), keeps ? team_.kept_bytes() : 0, keeps ? &state_.lane.found_kept : nullptr},
        in_lane_ ? &state_.lane.sums : nullptr};
  }

  /// By the task's threads. Only a lane has a task in hand before it may start.
  template <bool Gathers, class Block>
  CAGTP_HOST_DEVICE bool await_dependencies(Block& block, bool after_prologue) {
    if (!in_lane_) {
      return true;
    }
    if (team_.rank() + Team::front_size >= static_cast<std::uint32_t>(block.threads())) {
      wait_.template for_dependencies<Gathers>(after_prologue);
    }
    block.sync();
    return state_.lane.awaited == LaneState::Turn::run;
  }

 private:
  Team& team_;
  QueueState& state_;
  LaneWait<Team> wait_;
  Spawner<Team> spawner_;
  bool in_lane_;
};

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
  ///
  /// The tasks' code is inlined where the team runs them, so the strategies share this one loop.
  /// Each asks for what comes next before a task, and moves there after it.
  CAGTP_IN_LINE CAGTP_HOST_DEVICE void serve() {
    Lane<Team> lane{shared_, team_, state_};
    Chain<Team> chain{shared_, team_, state_};
    Sweep<Team> sweep{shared_, team_, state_};
    Heirs<Team> heirs{shared_, team_, state_};
    if (task_.leads()) {
      open(team_);
    }
    for (Next next = Next::choose; runs_task(next) || runs_task(next = find_task(team_, next));) {
      std::uint32_t ahead = 0;  // a claim or a part of a node, on its way
      if (team_.in_front()) {
        if (next == Next::lane) {
          ahead = lane.look_ahead();
        } else if (next == Next::chain) {
          ahead = chain.look_ahead();
        } else if (next == Next::sweep) {
          ahead = sweep.look_ahead();
        }
        if (next != Next::lane && task_.leads()) {
          task_.note_start();
        }
      }
      RunningTask<Team> running{shared_, team_, state_, next == Next::lane};
      team_.run(task_.kind(), task_.descriptor(), task_.index(), running);
      next = next == Next::lane    ? lane.advance(ahead)
             : next == Next::chain ? chain.advance(ahead)
             : next == Next::sweep ? sweep.advance(ahead)
                                   : heirs.advance();
    }
  }

 private:
  using Action = QueueState::Action;
  using Verdict = QueueState::Verdict;
  using Demand = QueueState::Demand;
  using Inbox = HostInbox<Team>;

  CAGTP_HOST_DEVICE explicit QueueWorker(Team& team)
      : QueueWorker{team.queue_shared(), team, team.queue_state()} {}

  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void open(Team& team) {
    const QueueWorker self{team};
    QueueState& state = self.state_;
    state.worker = self.shared_.worker_states[team.worker()];
    state.inbox = {};
    state.continued = state.spawned = state.failed = state.heir_count = state.ready_count = 0;
    state.is_new = state.is_errand = state.first_heir = state.blocks_sought = 0;
    state.demand = Demand::great;
    self.task_.stamper().open();
    Completion<Team>{self.shared_, team, state}.unpark();
  }

  CAGTP_HOST_DEVICE void close() {
    task_.inbox().leave();
    task_.stamper().close();
    Completion<Team>{shared_, team_, state_}.park();
    shared_.worker_states[team_.worker()] = state_.worker;
  }

  /// By all threads: sees to what has stopped for that reason, and works until a task can run.
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static Next find_task(Team& team, Next stopped) {
    QueueWorker self{team};
    for (Action last = Action::run; last != Action::quit;) {
      if (last == Action::run) {
        team.sync();
      }
      if (team.in_front()) {
        self.decide(last, stopped);
      }
      team.sync();
      last = self.state_.action;
      if (last == Action::errand) {
        return Next::single;
      }
      if (last == Action::run) {
        stopped = self.load_current();
        if (runs_task(stopped)) {
          return stopped;
        }
      } else if (last == Action::release) {
        Release<Team>{self.shared_, team, self.state_}.run();
      } else if (last == Action::admit) {
        self.task_.inbox().admit();
      }
    }
    if (self.task_.leads()) {
      self.close();
    }
    return Next::quit;
  }

  /// By the front: waits until there is something for the team to do, and leaves it in `action`.
  CAGTP_HOST_DEVICE void decide(Action last, Next stopped) {
    Action next = Action::choose;
    if (task_.leads() && last == Action::run && stopped != Next::choose) {
      Completion<Team> completion{shared_, team_, state_};
      next = stopped == Next::set_aside ? completion.put_lane_aside()
                                        : completion.conclude(stopped == Next::conclude);
    }
    while (true) {
      if (task_.leads() && next == Action::choose) {
        next = choose(last);
      }
      if (team_.from_leader(next) != Action::poll) {
        break;
      }
      last = Action::poll;
      const auto found = task_.inbox().poll();
      if (task_.leads()) {
        next = after_poll(found);
      }
    }
    if (task_.leads()) {
      state_.action = next;
    }
  }

  CAGTP_HOST_DEVICE Action after_poll(typename Inbox::Found found) {
    if (const bool is_errand = found == Inbox::Found::errand;
        is_errand || found == Inbox::Found::job) {
      state_.is_errand = is_errand ? 1 : 0;
      state_.is_new = is_errand ? 0 : state_.inbox.was_empty;
      state_.inbox.crowded = state_.continued = 0;
      state_.demand = Demand::great;
      return is_errand ? Action::errand : Action::run;
    }
    if (found == Inbox::Found::nothing) {
      const bool retires =
          task_.inbox().is_keeper() && team_.idle(team_.now() - state_.idle_since, false);
      return retires ? Action::quit : Action::choose;
    }
    return found == Inbox::Found::messages ? Action::admit : Action::quit;
  }

  /// By the leader.
  CAGTP_HOST_DEVICE Action choose(Action last) {
    WorkerState& worker = state_.worker;
    std::uint64_t now = team_.now();
    const bool has_looked = last == Action::admit || last == Action::poll;
    if (last != Action::poll) {
      state_.idle_since = now;
    }
    if (!has_looked && worker.has_current != 0 && state_.continued != 0 &&
        task_.go_on(now) == Action::run) {
      return Action::run;
    }
    if (!has_looked && !team_.must_leave(now) &&
        task_.inbox().glance(static_cast<std::uint32_t>(now))) {
      return Action::admit;
    }
    // A look at the inbox that let nothing in must not keep this worker from its own queue.
    for (bool may_look = !has_looked;; may_look = true, now = team_.now()) {
      team_.listen();
      if (team_.must_leave(now) && leave()) {
        return Action::quit;
      }
      bool has_new_ticket = false;
      if (worker.has_current == 0) {
        state_.continued = 0;
        if (worker.holds == WorkerState::none) {
          const auto duty =
              may_look || task_.inbox().is_keeper() ? task_.inbox().attend() : Inbox::Duty::queue;
          if (duty == Inbox::Duty::keep) {
            return Action::poll;
          }
          if (duty == Inbox::Duty::ask_again) {
            continue;
          }
          task_.queue().get_in_line();
          has_new_ticket = true;
        }
      }
      if (worker.has_current != 0 || task_.queue().redeem()) {
        if (task_.current().op == Op::wake) {
          worker.has_current = 0;
          continue;
        }
        state_.inbox.crowded = has_new_ticket ? 1 : 0;
        if (state_.continued == 0) {
          // The more workers wait, the longer each does.
          const bool many_wait = now - state_.idle_since >= Team::long_wait;
          state_.demand = has_new_ticket ? Demand::none
                          : many_wait    ? Demand::great
                                         : Demand::slight;
        }
        task_.inbox().leave();
        return team_.wake_up() ? Action::run : Action::quit;
      }
      if (!may_look) {
        continue;
      }
      if (task_.inbox().watch(static_cast<std::uint32_t>(now), now - state_.idle_since)) {
        return team_.wake_up() ? Action::admit : Action::quit;
      }
      if (team_.idle(now - state_.idle_since, false)) {
        return Action::quit;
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

  /// By all threads: fetches what the current message refers to, and picks its strategy.
  CAGTP_HOST_DEVICE Next load_current() {
    const bool token = task_.is_token();
    const std::uint8_t flags = task_.current().flags;
    const bool continued = state_.continued != 0;
    const bool has_node = continued && (flags & Message::resumed) != 0;
    // These loads and the fetch are in flight together, and none is used before all are issued.
    const bool reads = task_.leads() && state_.is_new == 0;
    const auto signals = reads ? task_.read_signals() : typename QueueTask<Team>::Signals{};
    if (token && !has_node) {
      team_.fetch(&state_.node, task_.current().payload.round.nodes + task_.current().node,
                  sizeof(Node));
    } else if (!has_node) {
      task_.fetch_round();
    }
    if (task_.leads()) {
      const bool yields = task_.floods() || signals.waiting.top() > task_.current().priority;
      state_.verdict = signals.cancelled != 0 ? Verdict::cancelled
                       : continued && yields  ? Verdict::outranked
                                              : Verdict::go;
      state_.is_new = 0;
      state_.signals_read = static_cast<std::uint32_t>(team_.now());
    }
    team_.sync();

    if (token && (state_.node.flags & Node::staged) != 0) {
      return Lane<Team>{shared_, team_, state_}.begin();
    }
    if (state_.verdict != Verdict::go || (flags & Message::skip) != 0 ||
        (token && state_.node.count == 0)) {
      return Next::pass_over;
    }
    const bool sweeps = token && state_.node.tokens < state_.node.count;
    if (sweeps || task_.is_remote()) {
      if (team_.in_front()) {
        task_.prefetch_descriptor();
        if (sweeps && task_.leads()) {
          Sweep<Team>{shared_, team_, state_}.begin();
        }
        team_.await_prefetch();
        team_.sync_front();
        if (task_.leads()) {
          shared_.children.release(task_.current());
        }
      }
      team_.sync();
    }
    return sweeps ? Next::sweep : token ? Chain<Team>::strategy_for(state_.node) : Next::single;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
