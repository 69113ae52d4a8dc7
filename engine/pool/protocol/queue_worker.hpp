#pragma once

#include <cstdint>

#include "engine/pool/protocol/door.hpp"
#include "engine/pool/protocol/stamper.hpp"
#include "engine/pool/protocol/ticket_queue.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// What the threads of a device-queue worker share.
struct QueueState {
  enum class Action : std::uint32_t { choose, run, admit, release, quit };
  static constexpr std::uint32_t edges_at_once = 32;

  Memo memo;
  Node node;  // of the current token
  DoorState door;
  StamperState stamper;
  Action action;

  // The task in hand.
  std::uint32_t cancelled;
  std::uint32_t outranked;  // something of higher priority waits
  std::uint32_t continued;  // it came from this worker's last task, not from a queue
  std::uint32_t spawned;
  std::uint32_t failed;

  // The node that has ended.
  Message ended;
  std::uint32_t wide_count;  // successors that need more than one token
  Edge wide[edges_at_once];
  std::uint8_t wide_flags[edges_at_once];
};

/// One worker of the device queue: a thread block on a GPU, a thread on a CPU.
///
/// The Team says how its threads meet, wait and run a task. Thread 0 leads: between two `sync`s
/// either it alone works, or all threads work on what it has left in the state.
template <class Team>
class QueueWorker {
 public:
  CAGTP_HOST_DEVICE QueueWorker(const QueueBoard& board, Team& team, QueueState& state)
      : board_{board}, team_{team}, state_{state} {}

  [[nodiscard]] CAGTP_HOST_DEVICE int processor() const { return board_.common.processor; }

  /// Returns when the team retires. A later call goes on where this one stopped.
  CAGTP_HOST_DEVICE void serve() {
    if (leads()) {
      state_.memo = board_.memos[team_.worker()];
      state_.door = {};
      state_.continued = state_.spawned = state_.failed = state_.wide_count = 0;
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
      } else if (last != Action::quit) {
        last == Action::admit ? door().admit() : release();
        team_.sync();
      }
    }
    if (leads()) {
      door().leave();
      stamper().close();
      board_.memos[team_.worker()] = state_.memo;
    }
  }

  /// By any thread of the running task.
  CAGTP_HOST_DEVICE void spawn(std::uint8_t kind, const void* task, std::uint32_t bytes,
                               bool writes_host_memory) {
    Message child = current();
    store(state_.spawned, 1);
    fetch_add(ended_tally(), -tally_one);
    publish(writes_host_memory);
    child.flags &= Message::in_plan;
    child.home = static_cast<std::uint16_t>(
        board_.placing == Placing::rotating
            ? (team_.worker() + 1 + fetch_add(state_.memo.spawns, 1)) % board_.common.workers
            : queue().own_home());
    if (bytes > inline_bytes) {
      report_spawn(board_.common, team_, child, kind, task, bytes);
      return;
    }
    memcpy(child.payload, task, bytes);
    child.op = Op::spawned;
    child.kind = kind;
    child.index = static_cast<std::uint32_t>(team_.now());  // when it was released
    queue().push(child);
  }

  /// By any thread of the running task.
  CAGTP_HOST_DEVICE void fail(const char* reason, std::int64_t value) {
    if (compare_and_swap(state_.failed, 0, 1) == 0) {
      Message message = current();
      message.kind = kind();
      message.index = index();
      report_failure(board_.common, team_, message, reason, value);
    }
  }

 private:
  using Action = QueueState::Action;

  [[nodiscard]] CAGTP_HOST_DEVICE bool leads() const { return team_.rank() == 0; }
  [[nodiscard]] CAGTP_HOST_DEVICE Message& current() const { return state_.memo.current; }
  [[nodiscard]] CAGTP_HOST_DEVICE bool is_token() const { return current().op == Op::token; }
  [[nodiscard]] CAGTP_HOST_DEVICE TicketQueue<Team> queue() const {
    return {board_, team_, state_.memo};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Door<Team> door() const {
    return {board_, team_, state_.memo, state_.door};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Stamper stamper() const {
    return {board_, team_.worker(), state_.stamper};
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
  [[nodiscard]] CAGTP_HOST_DEVICE Round round() const {
    return is_token() ? current().template get<Round>() : board_.jobs[current().job].round;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Tally& ended_tally() const {
    return (current().flags & Message::in_plan) != 0 ? round().counters[current().node].ended
                                                     : board_.jobs[current().job].ended;
  }

  CAGTP_HOST_DEVICE void publish(bool writes_host_memory) const {
    if (writes_host_memory || board_.common.shares_memory) {
      system_fence();
    } else {
      fence();
    }
  }

  /// By the leader: waits until there is something to do, and leaves it in `action`.
  CAGTP_HOST_DEVICE void choose(bool after_admit) {
    Memo& memo = state_.memo;
    std::uint64_t now = team_.now();
    const std::uint64_t began = now;
    if (after_admit && (!Team::keeps_door || memo.has_current != 0)) {
      door().leave();
    }
    if (!after_admit && !team_.must_leave(now) && door().glance(static_cast<std::uint32_t>(now))) {
      state_.action = Action::admit;
      return;
    }
    // A look at the door that let nothing in must not keep this worker from its own queue.
    for (bool may_look = !after_admit;; may_look = true, now = team_.now()) {
      team_.listen();
      if (team_.must_leave(now)) {
        leave();
        return;
      }
      if (memo.has_current == 0) {
        state_.continued = 0;
        if (memo.holds == Memo::none) {
          queue().get_in_line();
        }
      }
      if (memo.has_current != 0 || queue().redeem()) {
        if (current().op == Op::wake) {
          memo.has_current = 0;
          continue;
        }
        door().leave();
        state_.action = team_.wake_up() ? Action::run : Action::quit;
        return;
      }
      if (!may_look) {
        continue;
      }
      if (door().watch(static_cast<std::uint32_t>(now), now - began)) {
        state_.action = team_.wake_up() ? Action::admit : Action::quit;
        return;
      }
      if (team_.idle(now - began, state_.door.held != 0)) {
        state_.action = Action::quit;
        return;
      }
    }
  }

  /// Others may still need the cell of the held ticket, so this stays until they all leave.
  CAGTP_HOST_DEVICE void leave() {
    door().leave();
    while (!team_.all_leave()) {
      if (state_.memo.holds == Memo::held) {
        queue().redeem();
      }
    }
    state_.action = Action::quit;
  }

  /// By all threads: fetches what the current message refers to, runs it, and moves on.
  CAGTP_HOST_DEVICE void run_current() {
    const bool token = is_token();
    const std::uint8_t flags = current().flags;
    const bool has_node = token && (flags & Message::resumed) != 0 && state_.continued != 0;
    // The leader's loads overlap the team's: these decide, one L2 latency later, whether to run.
    std::uint32_t cancelled = 0;
    std::uint32_t top = 0;
    if (leads()) {
      cancelled = load(board_.cancelled[current().job]);
      top = state_.continued != 0 ? queue().top_priority() : 0;
    }
    if (has_node) {
      fetch_descriptor();
    } else if ((flags & Message::in_plan) != 0) {
      team_.fetch(&state_.node, round().nodes + current().node, sizeof(Node));
    }
    if (leads()) {
      state_.cancelled = cancelled;
      state_.outranked = top > current().priority ? 1 : 0;
    }
    team_.sync();

    const bool runs = state_.cancelled == 0 && state_.outranked == 0 &&
                      (flags & Message::skip) == 0 && (!token || state_.node.count > 0);
    std::uint64_t started = 0;
    bool writes_host_memory = false;
    if (runs) {
      const bool remote =
          ((token ? state_.node.flags & Node::remote : flags & Message::remote)) != 0;
      if (remote && !has_node) {
        fetch_descriptor();
        team_.sync();
      }
      if (leads() && stamper().active()) {
        started = team_.now();
      }
      const std::byte* payload = token ? state_.node.payload : current().payload;
      writes_host_memory = team_.run(kind(), remote ? team_.parameters() : payload, index(), *this);
    }
    team_.sync();
    if (leads()) {
      conclude(runs, started, writes_host_memory);
    }
  }

  CAGTP_HOST_DEVICE void fetch_descriptor() {
    if (is_token() && (state_.node.flags & Node::remote) == 0) {
      return;
    }
    Remote remote{};
    memcpy(&remote, is_token() ? state_.node.payload : current().payload, sizeof remote);
    const std::size_t offset = is_token() ? std::size_t{remote.stride} * index() : 0;
    team_.fetch(team_.parameters(), remote.first + offset, remote.bytes);
  }

  /// By the leader, after the current task has run or been passed over.
  CAGTP_HOST_DEVICE void conclude(bool ran, std::uint64_t started, bool writes_host_memory) {
    Message& message = current();
    state_.action = Action::choose;
    if (state_.cancelled != 0) {
      message.flags |= Message::skip | Message::spoiled;
    } else if (!ran && hand_on()) {
      state_.memo.has_current = 0;
      return;
    }
    if (ran) {
      const std::uint64_t ended = stamper().active() ? team_.now() : 0;
      const std::uint32_t next = is_token() ? claim_next() : 0;
      account(started, ended, writes_host_memory);
      if (is_token() && next < state_.node.count) {
        message.index = next;
        message.flags |= Message::resumed;
        state_.continued = 1;
        return;
      }
    }
    state_.memo.has_current = 0;
    const bool complete = end_share();
    state_.spawned = 0;
    if (complete && begin_release()) {
      state_.action = Action::release;
    }
  }

  /// Gives the current token back to the queue or to the host, if that is where it belongs.
  CAGTP_HOST_DEVICE bool hand_on() {
    Message message = current();
    if (state_.outranked != 0) {
      fence();
      state_.spawned = 0;
      queue().push(message);
      return true;
    }
    if (is_token() && (state_.node.flags & Node::host_step) != 0 &&
        (message.flags & Message::skip) == 0) {
      fence();
      message.op = Op::host_step;
      report(board_.common, team_, message);
      return true;
    }
    return false;
  }

  /// The token's next task, or a number past the node's last.
  CAGTP_HOST_DEVICE std::uint32_t claim_next() {
    const Node& node = state_.node;
    if (board_.placing != Placing::shared || node.tokens == node.count) {
      return current().index + node.tokens;
    }
    return node.tokens + fetch_add(round().counters[current().node].claimed, 1);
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
    if (writes_host_memory || board_.common.shares_memory) {
      system_fence();
    }
    if (is_token() && (state_.node.flags & Node::notifies) != 0) {
      Message completed = message;
      completed.op = Op::completed;
      completed.index = index();
      completed.flags = failed ? Message::spoiled : 0;
      fence();
      report(board_.common, team_, completed);
    }
    if (!stamper().active()) {
      return;
    }
    const std::uint8_t flags = failed ? trace::TaskRecord::failed : 0;
    if (message.op == Op::spawned) {
      const std::uint64_t id =
          first_spawned_id + state_.memo.spawned_ids++ * board_.common.workers + team_.worker();
      stamper().write(id, message.index, started, ended, kind(),
                      flags | trace::TaskRecord::spawned);
    } else if (const Round of = round(); is_token()) {
      stamper().write(of.first_id + state_.node.position + message.index, of.released, started,
                      ended, kind(), flags);
    } else {
      stamper().write(of.first_id, of.released, started, ended, kind(), flags | short_id);
    }
  }

  /// Counts the current token or task as ended. True if that was the last of its node or job.
  CAGTP_HOST_DEVICE bool end_share() {
    Message& message = current();
    const bool in_plan = (message.flags & Message::in_plan) != 0;
    const std::uint32_t shares = in_plan ? state_.node.tokens : 1;
    const bool alone = shares == 1 && message.op != Op::spawned && state_.spawned == 0 &&
                       (message.flags & Message::resumed) == 0;
    if (alone) {
      return true;
    }
    Tally& tally = ended_tally();
    fence();
    if (!arrive(tally, shares, message.flags)) {
      return false;
    }
    if (in_plan) {
      store(round().counters[message.node].claimed, 0);
    }
    fence();
    return true;
  }

  /// Adds one arrival. The last clears the tally and learns whether any was spoiled; it must fence
  /// before it tells anyone.
  CAGTP_HOST_DEVICE static bool arrive(Tally& tally, std::uint32_t expected, std::uint8_t& flags) {
    const Tally mine = tally_one + ((flags & Message::spoiled) != 0 ? 1 : 0);
    const Tally total = fetch_add(tally, mine) + mine;
    if (total >> 32U != expected) {
      return false;
    }
    store(tally, 0);
    if (static_cast<std::uint32_t>(total) != 0) {
      flags |= Message::spoiled;
    }
    return true;
  }

  /// By the leader, once a node or a single task is complete. True if the team must `release`.
  CAGTP_HOST_DEVICE bool begin_release() {
    const Node& node = state_.node;
    Message ended = current();
    const bool spoiled = (ended.flags & Message::spoiled) != 0;
    Round next = round();
    bool job_over = (ended.flags & Message::in_plan) == 0;
    if (!job_over && (node.flags & Node::last) != 0) {
      job_over =
          spoiled || --next.rounds_left == 0 || (next.flag != nullptr && load(*next.flag) != 0);
      if (!job_over) {
        next.first_id += node.position + node.count;
        board_.jobs[ended.job].round = next;
      }
    }
    if (job_over) {
      ended.op = Op::finished;
      fence();
      report(board_.common, team_, ended);
      return false;
    }
    if (stamper().active()) {
      next.released = static_cast<std::uint32_t>(team_.now());
    }
    ended.set(next);
    ended.op = Op::token;
    ended.flags = Message::in_plan | (spoiled ? Message::spoiled : 0);

    // A successor that waits for nothing else and stays here needs no atomic and no fence.
    if (const Edge& edge = node.edges[0]; node.edge_count == 1 && edge.waits == 1 &&
                                          edge.tokens == 1 && board_.placing == Placing::shared) {
      current() = token_for(ended, edge, ended.flags, 0);
      state_.memo.has_current = state_.continued = 1;
      return false;
    }
    state_.ended = ended;
    fence();
    return true;
  }

  [[nodiscard]] CAGTP_HOST_DEVICE Message token_for(Message token, const Edge& edge,
                                                    std::uint8_t flags, std::uint32_t t) const {
    token.node = edge.node;
    token.index = t;
    token.priority = edge.priority;
    token.flags = flags | ((flags & Message::spoiled) != 0 ? Message::skip : 0);
    token.home = 0;
    if (board_.placing != Placing::shared) {
      const std::uint64_t shift =
          board_.placing == Placing::rotating ? token.get<Round>().first_id : 0;
      token.home =
          static_cast<std::uint16_t>(edge.first_home + (shift + edge.turn + t) % edge.homes);
    }
    return token;
  }

  /// Keeps the token as this worker's next if it has none yet, and otherwise queues it.
  CAGTP_HOST_DEVICE void offer(const Message& token) {
    if (token.home == queue().own_home() && load(state_.memo.has_current) == 0 &&
        compare_and_swap(state_.memo.has_current, 0, 1) == 0) {
      current() = token;
      state_.continued = 1;
    } else {
      queue().push(token);
    }
  }

  /// By all threads: follows the ended node's edges, a thread an edge and then a thread a token.
  CAGTP_HOST_DEVICE void release() {
    const Message& ended = state_.ended;
    const std::uint32_t edges = state_.node.edge_count;
    const std::uint32_t width =
        team_.size() < QueueState::edges_at_once ? team_.size() : QueueState::edges_at_once;
    for (std::uint32_t done = 0; done < edges; done += width) {
      if (team_.rank() < width && done + team_.rank() < edges) {
        follow(done + team_.rank());
      }
      team_.sync();
      const std::uint32_t wide = state_.wide_count;
      for (std::uint32_t w = 0; w < wide; ++w) {
        for (std::uint32_t t = team_.rank(); t < state_.wide[w].tokens; t += team_.size()) {
          offer(token_for(ended, state_.wide[w], state_.wide_flags[w], t));
        }
      }
      team_.sync();
      if (wide > 0) {
        if (leads()) {
          state_.wide_count = 0;
        }
        team_.sync();
      }
    }
  }

  CAGTP_HOST_DEVICE void follow(std::uint32_t e) {
    const Message& ended = state_.ended;
    const Round of = ended.get<Round>();
    const Edge edge = e < Node::inline_edges
                          ? state_.node.edges[e]
                          : reinterpret_cast<const Edge*>(
                                of.nodes)[state_.node.more_edges + (e - Node::inline_edges)];
    std::uint8_t flags = ended.flags;
    if (edge.waits > 1) {
      if (!arrive(of.counters[edge.node].arrived, edge.waits, flags)) {
        return;
      }
      fence();
    }
    if (edge.tokens == 1) {
      offer(token_for(ended, edge, flags, 0));
      return;
    }
    const std::uint32_t place = fetch_add(state_.wide_count, 1);
    state_.wide[place] = edge;
    state_.wide_flags[place] = flags;
  }

  const QueueBoard& board_;
  Team& team_;
  QueueState& state_;
};

}  // namespace cagtp::detail
