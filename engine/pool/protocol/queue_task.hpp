#pragma once

#include <cstdint>

#include "engine/pool/protocol/line_progress.hpp"
#include "engine/pool/protocol/queue_state.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// What a worker does after a task. All its threads reach the same answer.
enum class Next : std::uint8_t {
  lockstep,   // the lane's next task; see LockstepLane
  chain,      // the task of a linked node; see Chain
  sweep,      // any other task, and then those that its token claims; see Sweep
  conclude,   // the token or task has run, and goes no further by itself
  pass_over,  // it has not run
  choose,     // its next task is in hand, but something else is due first
};

/// The task that a worker of the device queue has in hand. It holds no state of its own.
template <class Team>
class QueueTask {
 public:
  using Action = QueueState::Action;

  CAGTP_HOST_DEVICE QueueTask(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state} {}

  [[nodiscard]] CAGTP_HOST_DEVICE int processor() const { return shared_.common.processor; }

  /// By any thread of the running task.
  CAGTP_HOST_DEVICE void spawn(std::uint8_t kind, const void* task, std::uint32_t bytes,
                               bool writes_host_memory) {
    Message child = current();
    store(state_.spawned, 1);
    fetch_add(ended_tally(), -tally_one);
    if (is_staged()) {
      LineProgress::count_spawn(round());
    }
    if (is_token()) {
      // Every spawner of this round writes the same.
      Round& job_round = shared_.jobs[child.job].round;
      store(job_round.epoch, round().epoch);
      store(job_round.first_id, round().first_id);
    }
    publish(shared_.common, writes_host_memory && bytes > inline_bytes);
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

  [[nodiscard]] CAGTP_HOST_DEVICE bool leads() const { return team_.rank() == 0; }
  [[nodiscard]] CAGTP_HOST_DEVICE Message& current() const { return state_.worker.current; }
  [[nodiscard]] CAGTP_HOST_DEVICE bool is_token() const { return current().op == Op::token; }
  [[nodiscard]] CAGTP_HOST_DEVICE TicketQueue<Team> queue() const {
    return {shared_, team_, state_.worker};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE HostInbox<Team> inbox() const {
    return {shared_, team_, state_.worker, state_.inbox};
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

  /// Where its descriptor is, once fetched.
  [[nodiscard]] CAGTP_HOST_DEVICE const void* descriptor() const {
    if (is_remote()) {
      return team_.parameters();
    }
    return is_token() ? &state_.node.payload : &current().payload;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE bool is_remote() const {
    return (is_token() ? state_.node.flags & Node::remote : current().flags & Message::remote) != 0;
  }

  /// What may keep a task from starting. Only the leader's copy is filled.
  struct Signals {
    std::uint32_t cancelled;
    typename TicketQueue<Team>::Waiting waiting;
  };
  [[nodiscard]] CAGTP_HOST_DEVICE Signals read_signals() const {
    return leads() ? Signals{load(shared_.cancelled[current().job]), queue().waiting()} : Signals{};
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

  /// With the next task in hand: runs it at once, unless the inbox or the time slice is due.
  CAGTP_HOST_DEVICE Action go_on(std::uint64_t now) {
    state_.continued = 1;
    return inbox().due(static_cast<std::uint32_t>(now)) || team_.must_leave(now) ? Action::choose
                                                                                 : Action::run;
  }

  /// Reports on work that has ended. One fence here covers all that this worker has learnt of, so
  /// no task needs the system's fence itself.
  CAGTP_HOST_DEVICE void tell_host(const Message& message) {
    publish(shared_.common, shared_.writes_host_memory);
    report(shared_.common, team_, message);
  }

  /// Records the task that has run, and tells its completion queue.
  CAGTP_HOST_DEVICE void account(std::uint64_t started, std::uint64_t ended) {
    Message& message = current();
    const bool failed = state_.failed != 0;
    if (failed) {
      message.flags |= Message::spoiled;
      state_.failed = 0;
    }
    if (is_token() && (state_.node.flags & Node::notifies) != 0) {
      Message completed = message;
      completed.op = Op::completed;
      completed.index = index();
      completed.flags = failed ? Message::spoiled : 0;
      tell_host(completed);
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

 private:
  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
};

}  // namespace cagtp::detail
