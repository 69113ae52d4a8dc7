#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_state.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// What a worker does after a task. All its threads reach the same answer.
enum class Next : std::uint32_t {
  // It runs a task.
  lane,    // the next of a Lane
  chain,   // that of a linked node; see Chain
  sweep,   // one of several for its token; see Sweep
  single,  // any other, and then its Heirs
  // It must find one first.
  conclude,   // the token or task has run, and goes no further by itself
  pass_over,  // it has not run
  set_aside,  // the lane cannot go on now
  choose,     // something else is due before any task that it has in hand
  quit,
};

CAGTP_HOST_DEVICE inline bool runs_task(Next next) { return next <= Next::single; }

/// The task that a worker of the device queue has in hand. It holds no state of its own.
template <class Team>
class QueueTask {
 public:
  using Action = QueueState::Action;
  using Demand = QueueState::Demand;

  CAGTP_HOST_DEVICE QueueTask(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state} {}

  /// For a function that is out of line, and takes no more than the team.
  CAGTP_HOST_DEVICE explicit QueueTask(Team& team)
      : QueueTask{team.queue_shared(), team, team.queue_state()} {}

  [[nodiscard]] CAGTP_HOST_DEVICE int processor() const { return shared_.common.processor; }

  /// By any thread of the running task.
  CAGTP_HOST_DEVICE void fail(const char* reason, std::int64_t value) {
    if (compare_and_swap(state_.failed, 0, 1) == 0) {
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
    return in_plan()
               ? counters_of(round(), is_staged() ? state_.node.stage.lane + 1U : current().node)
                     .ended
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

  /// What may keep a task from starting.
  struct Signals {
    std::uint32_t cancelled;
    typename TicketQueue<Team>::Waiting waiting;
  };
  [[nodiscard]] CAGTP_HOST_DEVICE Signals read_signals() const {
    return {load(shared_.cancelled[current().job]), queue().waiting()};
  }
  /// Between short tasks of one job, a reading serves for several.
  [[nodiscard]] CAGTP_HOST_DEVICE bool signals_are_fresh(
      std::uint64_t now, std::uint32_t life = Team::signals_life) const {
    return static_cast<std::uint32_t>(now) - state_.signals_read < life;
  }

  /// By the leader, between two tasks of a job: whether something else comes first.
  CAGTP_HOST_DEVICE bool is_hindered(std::uint64_t now, std::uint32_t priority,
                                     std::uint32_t life = Team::signals_life) {
    return (team_.must_leave(now) || !signals_are_fresh(now, life)) &&
           read_hindrance(team_, now, priority);
  }

  /// From the queue's length, which is negative while workers wait.
  CAGTP_HOST_DEVICE void note_demand(std::int32_t length) const {
    const auto workers = static_cast<std::int32_t>(shared_.common.workers);
    store(state_.demand, length > queue().capacity() / 4 ? Demand::glut
                         : length > workers / 2          ? Demand::none
                         : length >= -workers / 8        ? Demand::slight
                                                         : Demand::great);
  }

  /// Whether the token's tasks spawn faster than their children run, so that it should go to the
  /// back of the queue.
  [[nodiscard]] CAGTP_HOST_DEVICE bool floods() const {
    return state_.spawned != 0 && state_.demand == Demand::glut;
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

  /// By the front: starts to fetch the current descriptor, if that is remote.
  CAGTP_HOST_DEVICE void prefetch_descriptor() {
    if (is_token()) {
      prefetch_descriptor(team_.parameters(), state_.node, current().index);
    } else if (is_remote()) {
      team_.prefetch(team_.parameters(), current().payload.remote.first,
                     current().payload.remote.bytes);
    }
  }

  /// The same for any task of a node.
  CAGTP_HOST_DEVICE void prefetch_descriptor(void* to, const Node& node, std::uint32_t task) {
    if ((node.flags & Node::remote) != 0) {
      const Remote& remote = node.payload.remote;
      team_.prefetch(to, remote.first + std::size_t{remote.stride} * (node.first_index + task),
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

  /// By the leader, as a task starts. `released` if it has only now become free to.
  CAGTP_HOST_DEVICE void note_start(bool released = false) {
    if (stamper().active()) {
      announce(team_, released);
    }
  }

  /// Records the task that has run, and tells its completion queue.
  CAGTP_HOST_DEVICE void account(std::uint64_t ended) {
    if ((state_.failed | (state_.node.flags & Node::notifies)) != 0 || stamper().active()) {
      account_fully(team_, ended);
    }
  }

  /// Records it alone, with TaskRecord's flags.
  CAGTP_HOST_DEVICE void stamp(std::uint64_t ended, std::uint8_t flags) {
    if (stamper().active()) {
      write_stamp(team_, ended, flags);
    }
  }

 private:
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static bool read_hindrance(Team& team, std::uint64_t now,
                                                                 std::uint32_t priority) {
    const QueueTask self{team};
    const std::uint32_t cancelled = load(self.shared_.cancelled[self.current().job]);
    const std::uint32_t looked = load(self.shared_.common.device->inbox_looked);
    const auto survey = self.queue().survey();
    self.note_demand(survey.length);
    if (cancelled != 0 || survey.waiting.top() > priority ||
        self.inbox().interrupts(static_cast<std::uint32_t>(now), looked, survey.length) ||
        team.must_leave(now)) {
      return true;
    }
    self.state_.signals_read = static_cast<std::uint32_t>(now);
    return false;
  }

  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void announce(Team& team, bool released) {
    const QueueTask self{team};
    const std::uint64_t now = self.state_.started = team.now();
    if (released) {
      self.current().payload.round.released = static_cast<std::uint32_t>(now);
    }
    self.stamper().announce(now, self.kind());
  }

  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void account_fully(Team& team, std::uint64_t ended) {
    QueueTask self{team};
    Message& message = self.current();
    const bool failed = self.state_.failed != 0;
    if (failed) {
      message.flags |= Message::spoiled;
      self.state_.failed = 0;
    }
    if (self.is_token() && (self.state_.node.flags & Node::notifies) != 0) {
      Message completed = message;
      completed.op = Op::completed;
      completed.index = self.index();
      completed.flags = failed ? Message::spoiled : 0;
      self.tell_host(completed);
    }
    self.stamp(ended, failed ? trace::TaskRecord::failed : 0);
  }

  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void write_stamp(Team& team, std::uint64_t ended,
                                                              std::uint8_t flags) {
    const QueueTask self{team};
    QueueState& state = self.state_;
    const Message& message = self.current();
    std::uint64_t id = self.round().first_id;
    std::uint32_t released = self.round().released;
    if (self.is_token()) {
      id += state.node.position + message.index;
    } else if (message.op == Op::spawned) {
      id = first_spawned_id + state.worker.spawned_ids++ * self.shared_.common.workers +
           team.worker();
      released = message.index;
      flags |= trace::TaskRecord::spawned;
    } else {
      flags |= short_id;
    }
    self.stamper().write(id, released, state.started, ended, self.kind(), flags);
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
};

}  // namespace cagtp::detail
