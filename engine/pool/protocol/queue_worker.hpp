#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_state.hpp"
#include "engine/pool/protocol/release.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// One worker of the device queue: a thread block on a GPU, a thread on a CPU.
///
/// The Team says how its threads meet, wait and run a task. Thread 0 leads: between two `sync`s
/// either it alone works, or all threads work on what it has left in the state.
template <class Team>
class QueueWorker {
 public:
  CAGTP_HOST_DEVICE QueueWorker(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state} {}

  [[nodiscard]] CAGTP_HOST_DEVICE int processor() const { return shared_.common.processor; }

  /// Returns when the team retires. A later call goes on where this one stopped.
  CAGTP_HOST_DEVICE void serve() {
    if (leads()) {
      state_.worker = shared_.worker_states[team_.worker()];
      state_.inbox = {};
      inbox().expect();
      state_.continued = state_.spawned = state_.failed = state_.ready_count = 0;
      stamper().open();
    }
    for (Action last = Action::choose; last != Action::quit;) {
      if (leads() && (last != Action::run || state_.action == Action::choose)) {
        choose(last == Action::admit);
      }
      team_.sync();
      last = state_.action;
      if (last == Action::run) {
        run_current();
      } else if (last == Action::release) {
        Release<Team>{shared_, team_, state_}.run();
      } else if (last == Action::admit) {
        inbox().admit();
      }
    }
    if (leads()) {
      inbox().leave();
      stamper().close();
      shared_.worker_states[team_.worker()] = state_.worker;
    }
  }

  /// By any thread of the running task.
  CAGTP_HOST_DEVICE void spawn(std::uint8_t kind, const void* task, std::uint32_t bytes,
                               bool writes_host_memory) {
    Message child = current();
    store(state_.spawned, 1);
    fetch_add(ended_tally(), -tally_one);
    if (is_staged()) {
      LockstepLane<Team>::count_spawn(round());
    }
    if (is_token()) {
      // Every spawner of this round writes the same.
      Round& job_round = shared_.jobs[child.job].round;
      store(job_round.epoch, round().epoch);
      store(job_round.first_id, round().first_id);
    }
    publish(shared_.common, writes_host_memory);
    child.flags &= Message::in_plan;
    child.home = static_cast<std::uint16_t>(
        shared_.placing == Placing::rotating
            ? (team_.worker() + 1 + fetch_add(state_.worker.spawns, 1)) % shared_.common.workers
            : queue().own_home());
    if (bytes > inline_bytes) {
      report_spawn(shared_.common, team_, child, kind, task, bytes);
      return;
    }
    __builtin_memcpy(&child.payload, task, bytes);
    child.op = Op::spawned;
    child.kind = kind;
    child.index = static_cast<std::uint32_t>(team_.now());  // when it was released
    queue().push(child);
  }

  /// By any thread of the running task.
  CAGTP_HOST_DEVICE void fail(const char* reason, std::int64_t value) {
    if (compare_and_swap(state_.failed, 0, 1) == 0) {
      state_.lane.spoiled = 1;
      Message message = current();
      message.kind = kind();
      message.index = index();
      report_failure(shared_.common, team_, message, reason, value);
    }
  }

 private:
  using Action = QueueState::Action;
  using Verdict = QueueState::Verdict;

  [[nodiscard]] CAGTP_HOST_DEVICE bool leads() const { return team_.rank() == 0; }
  [[nodiscard]] CAGTP_HOST_DEVICE Message& current() const { return state_.worker.current; }
  [[nodiscard]] CAGTP_HOST_DEVICE bool is_token() const { return current().op == Op::token; }
  [[nodiscard]] CAGTP_HOST_DEVICE TicketQueue<Team> queue() const {
    return {shared_, team_, state_.worker};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE HostInbox<Team> inbox() const {
    return {shared_, team_, state_.worker, state_.inbox};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE LockstepLane<Team> lockstep() const {
    return {shared_, team_, state_.worker, state_.node, state_.lane};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Stamper stamper() const {
    return {shared_, team_.worker(), state_.stamper};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint8_t kind() const {
    return is_token() ? state_.node.kind : current().kind;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t index() const {
    if (is_token()) {
      return state_.node.first_index + current().index;
    }
    return current().op == Op::task ? current().index : 0;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE bool in_plan() const {
    return (current().flags & Message::in_plan) != 0;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE bool is_staged() const {
    return in_plan() && (state_.node.flags & Node::staged) != 0;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE const Round& round() const {
    return is_token() ? current().payload.round : state_.round;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Tally& ended_tally() const {
    return in_plan() ? counters_of(round(), is_staged() ? 0 : current().node).ended
                     : shared_.jobs[current().job].ended;
  }

  /// By the leader: waits until there is something to do, and leaves it in `action`.
  CAGTP_HOST_DEVICE void choose(bool after_admit) {
    WorkerState& worker = state_.worker;
    std::uint64_t now = team_.now();
    const std::uint64_t began = now;
    if (worker.has_current != 0 && state_.continued != 0 && !after_admit &&
        go_on(now) == Action::run) {
      state_.action = Action::run;
      return;
    }
    if (after_admit && (!Team::keeps_inbox || worker.has_current != 0)) {
      inbox().leave();
    }
    if (!after_admit && !team_.must_leave(now) && inbox().glance(static_cast<std::uint32_t>(now))) {
      state_.action = Action::admit;
      return;
    }
    // A look at the inbox that let nothing in must not keep this worker from its own queue.
    for (bool may_look = !after_admit;; may_look = true, now = team_.now()) {
      team_.listen();
      if (team_.must_leave(now)) {
        leave();
        return;
      }
      if (worker.has_current == 0) {
        state_.continued = 0;
        if (worker.holds == WorkerState::none) {
          queue().get_in_line();
        }
      }
      if (worker.has_current != 0 || queue().redeem()) {
        if (current().op == Op::wake) {
          worker.has_current = 0;
          continue;
        }
        inbox().leave();
        state_.action = team_.wake_up() ? Action::run : Action::quit;
        return;
      }
      if (!may_look) {
        continue;
      }
      if (inbox().watch(static_cast<std::uint32_t>(now), now - began)) {
        state_.action = team_.wake_up() ? Action::admit : Action::quit;
        return;
      }
      if (team_.idle(now - began, false)) {
        state_.action = Action::quit;
        return;
      }
    }
  }

  /// Others may still need the cell of the held ticket, so this stays until they all leave.
  CAGTP_HOST_DEVICE void leave() {
    inbox().leave();
    while (!team_.all_leave()) {
      if (state_.worker.holds == WorkerState::held) {
        queue().redeem();
      }
    }
    state_.action = Action::quit;
  }

  /// What may keep a task from starting. Only the leader's copy is filled.
  struct Signals {
    std::uint32_t cancelled;
    typename TicketQueue<Team>::Waiting waiting;
  };
  [[nodiscard]] CAGTP_HOST_DEVICE Signals read_signals() const {
    return leads() ? Signals{load(shared_.cancelled[current().job]), queue().waiting()} : Signals{};
  }

  /// By the leader, after a linked node's task: moves the token to the successor if nothing is in
  /// the way. The signals were read before the task, so after a long one they are read again.
  CAGTP_HOST_DEVICE bool step_ahead(Signals signals, std::uint64_t started) {
    constexpr std::uint64_t fresh_ns = 2000;
    const std::uint64_t now = team_.now();
    Message& message = current();
    Round& own = message.payload.round;
    if (now - started > fresh_ns) {
      signals = read_signals();
    }
    const bool hindered =
        (state_.failed | state_.spawned | signals.cancelled) != 0 || signals.waiting.top() != 0;
    if (hindered || go_on(now) != Action::run) {
      return false;
    }
    if (stamper().active()) {
      stamper().write(own.first_id + state_.node.position, own.released, started, now,
                      state_.node.kind, 0);
    }
    follow_chain(now);
    return true;
  }

  /// By the leader, as its part of a task ends: makes the task's claim, if that is still to make.
  CAGTP_HOST_DEVICE void claim_late() {
    const Node& node = state_.node;
    if (is_token() && node.tokens < node.count && shared_.placing == Placing::shared &&
        state_.worker.claim == 0 && (current().flags & Message::claimed) == 0) {
      state_.worker.claim = claim_task(current().payload.round, current().node, node);
    }
  }

  /// By the leader, before a task that was itself claimed: its claim, so that the next task is
  /// known when it ends. None near the batch's end, where an idle worker could start that one
  /// sooner.
  CAGTP_HOST_DEVICE std::uint32_t claim_ahead(std::uint32_t task) {
    const Node& node = state_.node;
    return node.count - task > 2U * node.tokens
               ? claim_task(current().payload.round, current().node, node)
               : 0;
  }

  /// By all threads, after a task that has claimed `next`: moves the token there. The descriptor,
  /// the signals and the next claim share one trip to memory. False if something is in the way.
  CAGTP_HOST_DEVICE bool sweep_on(std::uint32_t next, std::uint64_t started,
                                  bool writes_host_memory) {
    fetch_descriptor_of(next);
    std::uint32_t claim = 0;
    bool clear = true;
    if (leads()) {
      const std::uint64_t now = team_.now();
      const Signals signals = read_signals();
      const std::uint32_t looked = load(shared_.common.device->inbox_looked);
      claim = claim_ahead(next);
      account(started, now, writes_host_memory);
      current().index = next;
      current().flags |= Message::resumed;
      state_.continued = 1;
      clear = signals.cancelled == 0 && signals.waiting.top() <= current().priority &&
              !team_.must_leave(now) && !inbox().due(static_cast<std::uint32_t>(now), looked);
    }
    clear = team_.all(clear);
    if (leads()) {
      state_.worker.claim = claim;
    }
    return clear;
  }

  /// The successor stays on this worker, so it needs no atomic and no fence.
  CAGTP_HOST_DEVICE void follow_chain(std::uint64_t now) {
    Message& message = current();
    message.node = state_.node.edges[0].node;
    message.priority = state_.node.edges[0].priority;
    message.payload.round.released = static_cast<std::uint32_t>(now);
  }

  /// By all threads: fetches what the current message refers to, runs it, and moves on.
  CAGTP_HOST_DEVICE void run_current() {
    const bool token = is_token();
    const std::uint8_t flags = current().flags;
    const bool continued = state_.continued != 0;
    const bool has_node = continued && (flags & Message::resumed) != 0;
    // These loads and the fetch are in flight together, and none is used before all are issued.
    const Signals signals = read_signals();
    if (has_node) {
      fetch_descriptor();
    } else if (token) {
      team_.fetch(&state_.node, current().payload.round.nodes + current().node, sizeof(Node));
    } else {
      fetch_round();
    }
    if (leads()) {
      state_.verdict = signals.cancelled != 0 ? Verdict::cancelled
                       : continued && signals.waiting.top() > current().priority
                           ? Verdict::outranked
                           : Verdict::go;
    }
    team_.sync();

    const bool in_lockstep = token && (state_.node.flags & Node::staged) != 0;
    const bool runs =
        in_lockstep || (state_.verdict == Verdict::go && (flags & Message::skip) == 0 &&
                        (!token || state_.node.count > 0));
    const bool remote = (token ? state_.node.flags & Node::remote : flags & Message::remote) != 0;
    const void* descriptor = token ? &state_.node.payload : &current().payload;
    descriptor = remote ? team_.parameters() : descriptor;
    if (in_lockstep) {
      lockstep().begin();
    } else if (!runs) {
      team_.sync();
    } else if (remote && !has_node) {
      fetch_descriptor();
      team_.sync();
    }
    std::uint64_t started = 0;
    bool writes_host_memory = false;
    bool held_up = false;
    // A lane, a token of a long batch or a run of linked nodes stays in this loop, which asks for
    // what comes next while a task runs. The tasks' code is inlined here, so nothing else may call
    // `run`.
    for (bool again = runs;
         again && (!in_lockstep || lockstep().next_task(state_.inbox.glanced));) {
      const bool linked = token && (state_.node.flags & Node::linked) != 0;
      typename Team::NodeOnItsWay next{};
      Signals early{};
      if (linked) {
        next = team_.request(current().payload.round.nodes + state_.node.edges[0].node);
        early = read_signals();
      } else if (in_lockstep) {
        next = lockstep().request_next();
        descriptor =
            (state_.node.flags & Node::remote) != 0 ? team_.parameters() : &state_.node.payload;
      }
      started = team_.now();
      writes_host_memory = team_.run(kind(), descriptor, index(), *this);
      if (!in_lockstep && !linked && leads()) {
        claim_late();
      }
      const bool was_only = in_lockstep && lockstep().has_one_task();
      team_.sync();
      if (in_lockstep) {
        if (leads()) {
          account(started, team_.now(), writes_host_memory);
        }
        lockstep().end_task(next, was_only, writes_host_memory);
        continue;
      }
      if (const std::uint32_t claim = load(state_.worker.claim);
          claim != 0 && claim < state_.node.count) {
        again = sweep_on(claim, started, writes_host_memory);
        held_up = !again;
        continue;
      }
      again = linked && team_.all(!leads() || (!writes_host_memory && step_ahead(early, started)));
      if (again) {
        team_.receive(state_.node, next);
        team_.sync();
      }
    }
    if (in_lockstep) {
      team_.sync();
    }
    if (leads()) {
      state_.action = in_lockstep ? get_up()
                      : held_up   ? Action::choose
                                  : conclude(runs, started, writes_host_memory);
    }
  }

  /// By the leader, when its lane cannot go on now.
  CAGTP_HOST_DEVICE Action get_up() {
    const LaneState::Turn turn = lockstep().get_up();
    state_.continued = state_.spawned = 0;
    state_.worker.has_current = turn == LaneState::Turn::pause ? 1 : 0;
    fence();
    if (turn == LaneState::Turn::hand_back) {
      queue().push(current());
    } else if (turn == LaneState::Turn::leave) {
      leave_line();
    }
    return Action::choose;
  }

  /// After a fence: counts a lane or a spawned task as gone. The last one ends the job.
  CAGTP_HOST_DEVICE void leave_line() {
    Message& message = current();
    if (arrive(ended_tally(), state_.node.stage.lanes, message.flags)) {
      LockstepLane<Team>::clear(round());
      message.op = Op::finished;
      report(shared_.common, team_, message);
      inbox().expect();
    }
  }

  /// For a task that is no token: its job's round, and in a plan the node that it counts towards.
  CAGTP_HOST_DEVICE void fetch_round() {
    const Round& job_round = shared_.jobs[current().job].round;
    if (leads() && (in_plan() || stamper().active())) {
      state_.round = {job_round.nodes,      job_round.flag,        load(job_round.first_id),
                      job_round.node_count, load(job_round.epoch), job_round.last_epoch,
                      job_round.released};
    }
    if (in_plan()) {
      team_.fetch(&state_.node, job_round.nodes + current().node, sizeof(Node));
    }
  }

  CAGTP_HOST_DEVICE void fetch_descriptor() {
    if (!is_token()) {
      team_.fetch(team_.parameters(), current().payload.remote.first,
                  current().payload.remote.bytes);
    } else {
      fetch_descriptor_of(current().index);
    }
  }

  CAGTP_HOST_DEVICE void fetch_descriptor_of(std::uint32_t task) {
    if (const Node& node = state_.node; (node.flags & Node::remote) != 0) {
      const Remote& remote = node.payload.remote;
      team_.fetch(team_.parameters(),
                  remote.first + std::size_t{remote.stride} * (node.first_index + task),
                  remote.bytes);
    }
  }

  /// By the leader, after the current task has run or been passed over.
  CAGTP_HOST_DEVICE Action conclude(bool ran, std::uint64_t started, bool writes_host_memory) {
    Message& message = current();
    const Node& node = state_.node;
    if (ran) {
      const std::uint64_t now = team_.now();
      const bool token = is_token();
      const bool chained =
          token && (node.flags & Node::chained) != 0 && (state_.failed | state_.spawned) == 0;
      const std::uint32_t next = token && !chained ? next_task() : 0;
      account(started, now, writes_host_memory);
      if (chained) {
        follow_chain(now);
        return go_on(now);
      }
      if (token && next < node.count) {
        message.index = next;
        message.flags |= Message::resumed;
        return go_on(now);
      }
    } else if (state_.verdict == Verdict::cancelled) {
      message.flags |= Message::skip | Message::spoiled;
      state_.worker.claim = 0;
    } else if (hand_on()) {
      state_.worker.has_current = 0;
      return Action::choose;
    }
    state_.worker.has_current = 0;
    if (is_staged()) {
      state_.spawned = 0;
      fence();
      LockstepLane<Team>::end_spawned(round(), node.stage, (message.flags & Message::spoiled) != 0);
      fence();
      leave_line();
      return Action::choose;
    }
    return end_share() && begin_release() ? Action::release : Action::choose;
  }

  /// With the next task in hand: runs it at once, unless the inbox or the time slice is due.
  CAGTP_HOST_DEVICE Action go_on(std::uint64_t now) {
    state_.continued = 1;
    return inbox().due(static_cast<std::uint32_t>(now)) || team_.must_leave(now) ? Action::choose
                                                                                 : Action::run;
  }

  /// Gives the current token back to the queue or to the host, if that is where it belongs.
  CAGTP_HOST_DEVICE bool hand_on() {
    Message& message = current();
    if (state_.verdict == Verdict::outranked) {
      state_.spawned = 0;
      give_back();
      return true;
    }
    if (is_token() && (state_.node.flags & Node::host_step) != 0 &&
        (message.flags & Message::skip) == 0) {
      fence();
      message.op = Op::host_step;
      report(shared_.common, team_, message);
      return true;
    }
    return false;
  }

  /// Queues the current token. A task that it has claimed ahead becomes a token of its own, which
  /// counts towards the node's end as a spawned task does.
  CAGTP_HOST_DEVICE void give_back() {
    Message token = current();
    const std::uint32_t claim = state_.worker.claim;
    const bool splits = claim != 0 && claim < state_.node.count;
    state_.worker.claim = 0;
    token.flags |= claim != 0 ? Message::claimed : 0;
    if (splits) {
      fetch_add(ended_tally(), -tally_one);
    }
    fence();
    for (int left = splits ? 2 : 1; left > 0; --left) {
      queue().push(token);
      token.index = claim;
      token.flags &= ~Message::claimed;
    }
  }

  /// The token's next task, or a number past the node's last. With one queue for all, a token gets
  /// here only once its claim has found nothing.
  CAGTP_HOST_DEVICE std::uint32_t next_task() {
    const Node& node = state_.node;
    if (shared_.placing != Placing::shared || node.tokens == node.count) {
      return current().index + node.tokens;
    }
    store(state_.worker.claim, 0);
    return node.count;
  }

  /// Records the task that has run, and tells its completion queue.
  CAGTP_HOST_DEVICE void account(std::uint64_t started, std::uint64_t ended,
                                 bool writes_host_memory) {
    Message& message = current();
    const bool failed = state_.failed != 0;
    if (failed) {
      message.flags |= Message::spoiled;
      state_.failed = 0;
    }
    if (writes_host_memory || shared_.common.shares_memory) {
      system_fence();
    }
    if (is_token() && (state_.node.flags & Node::notifies) != 0) {
      Message completed = message;
      completed.op = Op::completed;
      completed.index = index();
      completed.flags = failed ? Message::spoiled : 0;
      fence();
      report(shared_.common, team_, completed);
    }
    if (!stamper().active()) {
      return;
    }
    std::uint8_t flags = failed ? trace::TaskRecord::failed : 0;
    std::uint64_t id = round().first_id;
    std::uint32_t released = round().released;
    if (is_token()) {
      id += state_.node.position + message.index;
    } else if (message.op == Op::spawned) {
      id = first_spawned_id + state_.worker.spawned_ids++ * shared_.common.workers + team_.worker();
      released = message.index;
      flags |= trace::TaskRecord::spawned;
    } else {
      flags |= short_id;
    }
    stamper().write(id, released, started, ended, kind(), flags);
  }

  /// Publishes what the current token or task wrote, and counts it as ended. True if it was the
  /// last of its node or job.
  CAGTP_HOST_DEVICE bool end_share() {
    Message& message = current();
    const bool spawned = state_.spawned != 0;
    state_.spawned = 0;
    fence();
    if (const std::uint32_t shares = in_plan() ? state_.node.tokens : 1; shares > 1) {
      return arrive(ended_tally(), shares * round().epoch, message.flags);
    }
    // A lone token counts only if tasks may have been spawned, so its tally starts from 0 each
    // time.
    if (!spawned && message.op != Op::spawned && (message.flags & Message::resumed) == 0) {
      return true;
    }
    if (!arrive(ended_tally(), 1, message.flags)) {
      return false;
    }
    store(ended_tally(), 0);
    fence();
    return true;
  }

  /// By the leader, once a node or a single task is complete. True if the team must Release.
  CAGTP_HOST_DEVICE bool begin_release() {
    const Node& node = state_.node;
    Message& ended = state_.ended;
    ended = current();
    Round& next = ended.payload.round;
    const bool spoiled = (ended.flags & Message::spoiled) != 0;
    bool job_over = !in_plan();
    if (!job_over) {
      if (!is_token()) {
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
      report(shared_.common, team_, ended);
      if (in_plan()) {
        inbox().expect();
      }
      return false;
    }
    if (stamper().active()) {
      next.released = static_cast<std::uint32_t>(team_.now());
    }
    ended.op = Op::token;
    ended.flags = Message::in_plan | (spoiled ? Message::spoiled : 0);
    return true;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
};

}  // namespace cagtp::detail
