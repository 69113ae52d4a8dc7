#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {

/// The device queue as one worker uses it.
///
/// Producers and consumers each take a ticket, and meet at that ticket's cell. So an idle worker
/// polls a cell of its own, and work reaches it in one store.
///
/// A producer never waits for a task to end. If its cell still holds an entry of the lap before
/// that nobody has a ticket for, it takes the oldest entry itself and hands it to the host, which
/// feeds it back when there is room. Every other wait is for a smaller ticket, so none is a cycle.
template <class Team>
class TicketQueue {
 public:
  CAGTP_HOST_DEVICE TicketQueue(const QueueSharedState& shared, Team& team, WorkerState& worker)
      : shared_{shared}, team_{team}, worker_{worker} {}

  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t own_home() const {
    return shared_.placing == Placing::shared ? 0 : team_.worker();
  }

  /// By any thread. It makes a fence, so the message's task sees what this thread has seen. Returns
  /// the length of the home's first queue.
  CAGTP_HOST_DEVICE std::int32_t push(const Message& message) {
    const std::uint32_t head = load(shared_.homes[message.home].ends[0].head);
    const std::uint32_t ticket = take_tickets(message.home, 1);
    const bool free = is_free(message.home, ticket);
    fence();
    put(message, ticket, free);
    return static_cast<std::int32_t>(ticket + 1 - head);
  }

  /// The host feeds it back when there is room.
  CAGTP_HOST_DEVICE void hand_to_host(Message entry) {
    entry.flags |= Message::evicted;
    system_fence();
    report(shared_.common, team_, entry);
  }

  /// Of the home's first queue. Each must be `put` soon, a thread's own in ascending order.
  CAGTP_HOST_DEVICE std::uint32_t take_tickets(std::uint32_t home, std::uint32_t count) {
    return fetch_add(shared_.homes[home].ends[0].tail, count);
  }

  /// Whether the lap before has left that ticket's cell.
  [[nodiscard]] CAGTP_HOST_DEVICE bool is_free(std::uint32_t home, std::uint32_t ticket,
                                               std::uint32_t priority = 0) const {
    const Ring<Slot> cells = ring(home, priority);
    return load(turn(cells, ticket)) == ticket - cells.place(ticket);
  }

  /// After a fence. Idle workers watch only the first queue. So an entry of higher priority goes
  /// there if one waits at this ticket, and otherwise leaves a call there.
  CAGTP_HOST_DEVICE void put(Message entry, std::uint32_t ticket, bool known_free) {
    if (entry.priority != 0 && !is_past(load(shared_.homes[entry.home].ends[0].head), ticket)) {
      const Message copy = entry;
      put_above(team_, copy);
      entry = {.home = entry.home, .op = Op::wake};
    }
    if (!known_free) {
      make_room(team_, entry.home, 0, ticket);
    }
    ring(entry.home, 0).write(ticket, entry);
    team_.tell_workers();
  }

  /// Of the home's first queue; negative while workers wait at it.
  [[nodiscard]] CAGTP_HOST_DEVICE std::int32_t length(std::uint32_t home) const {
    const QueueEnds& ends = shared_.homes[home].ends[0];
    const std::uint32_t head = load(ends.head);
    return static_cast<std::int32_t>(load(ends.tail) - head);
  }
  [[nodiscard]] CAGTP_HOST_DEVICE std::int32_t capacity() const {
    return static_cast<std::int32_t>(shared_.cells.capacity());
  }

  /// Entries above normal priority that wait for this worker.
  struct Waiting {
    std::int32_t high;
    std::int32_t urgent;
    [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t top() const {
      return urgent > 0 ? 2 : (high > 0 ? 1 : 0);
    }
  };
  [[nodiscard]] CAGTP_HOST_DEVICE Waiting waiting() const {
    const Home& home = shared_.homes[own_home()];
    return {load(home.waiting[1]), load(home.waiting[2])};
  }

  /// All that waits for this worker, read in one trip.
  struct Survey {
    Waiting waiting;
    std::int32_t length;
    [[nodiscard]] CAGTP_HOST_DEVICE bool has_work() const {
      return waiting.top() != 0 || length > 0;
    }
  };
  [[nodiscard]] CAGTP_HOST_DEVICE Survey survey() const { return {waiting(), length(own_home())}; }

  /// Makes an entry of higher priority the current one if there is any, or else takes a ticket.
  CAGTP_HOST_DEVICE void get_in_line() {
    for (std::uint32_t priority = 0; (priority = waiting().top()) != 0;) {
      if (reserve(own_home(), priority)) {
        await(own_home(), priority, fetch_add(shared_.homes[own_home()].ends[priority].head, 1),
              worker_.current);
        worker_.has_current = 1;
        return;
      }
    }
    worker_.ticket = fetch_add(shared_.homes[own_home()].ends[0].head, 1);
    worker_.holds = WorkerState::held;
  }

  /// Makes the held ticket's entry the current one, if it has come.
  CAGTP_HOST_DEVICE bool redeem() {
    if (!take(own_home(), 0, worker_.ticket, worker_.current)) {
      return false;
    }
    worker_.has_current = 1;
    worker_.holds = WorkerState::none;
    return true;
  }

  /// Once the workers have retired: takes the held ticket's entry, or gives the ticket up. Those
  /// that are given up are exactly the ones from the tail to the head.
  CAGTP_HOST_DEVICE void step_out() {
    if (worker_.holds == WorkerState::held && !redeem()) {
      fetch_add(shared_.homes[own_home()].ends[0].head, UINT32_MAX);
      worker_.holds = WorkerState::none;
    }
  }

 private:
  CAGTP_HOST_DEVICE explicit TicketQueue(Team& team)
      : TicketQueue{team.queue_shared(), team, team.queue_state().worker} {}

  [[nodiscard]] CAGTP_HOST_DEVICE Ring<Slot> ring(std::uint32_t home,
                                                  std::uint32_t priority) const {
    return shared_.cells.nth(home * priority_levels + priority);
  }

  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t& turn(const Ring<Slot>& cells,
                                                      std::uint32_t ticket) const {
    return shared_.turns[(cells.cells - shared_.cells.cells) + cells.place(ticket)];
  }

  /// Into the queue of its own priority. No wait in there is for the first queue. The entry stays
  /// in memory, since a task that spawns must spill as many registers as its deepest call needs.
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void put_above(Team& team, const Message& entry) {
    const TicketQueue queue{team};
    Home& home = queue.shared_.homes[entry.home];
    const std::uint32_t ticket = fetch_add(home.ends[entry.priority].tail, 1);
    if (!queue.is_free(entry.home, ticket, entry.priority)) {
      make_room(team, entry.home, entry.priority, ticket);
    }
    queue.ring(entry.home, entry.priority).write(ticket, entry);
    fence();
    fetch_add(home.waiting[entry.priority], 1);
    fence();
  }

  CAGTP_HOST_DEVICE bool take(std::uint32_t home, std::uint32_t priority, std::uint32_t ticket,
                              Message& entry) {
    const Ring<Slot> cells = ring(home, priority);
    if (!cells.read(ticket, entry)) {
      return false;
    }
    acquire_fence();
    store(turn(cells, ticket), ticket - cells.place(ticket) + cells.capacity());
    return true;
  }

  /// For a ticket that a producer is known to have.
  CAGTP_HOST_DEVICE void await(std::uint32_t home, std::uint32_t priority, std::uint32_t ticket,
                               Message& entry) {
    while (!take(home, priority, ticket, entry)) {
      give_way();
    }
  }

  /// The right to take one entry of a priority above normal. False if another worker was quicker.
  CAGTP_HOST_DEVICE bool reserve(std::uint32_t home, std::uint32_t priority) {
    if (fetch_add(shared_.homes[home].waiting[priority], -1) > 0) {
      return true;
    }
    fetch_add(shared_.homes[home].waiting[priority], 1);
    return false;
  }

  /// Takes the entry of ticket `first` if that is still the oldest. Never a later one: that could
  /// be the very entry that the caller has yet to write.
  CAGTP_HOST_DEVICE bool evict(std::uint32_t home, std::uint32_t priority, std::uint32_t first,
                               Message& entry) {
    Home& queues = shared_.homes[home];
    if (priority > 0 && !reserve(home, priority)) {
      return false;
    }
    if (compare_and_swap(queues.ends[priority].head, first, first + 1) == first) {
      await(home, priority, first, entry);
      return true;
    }
    if (priority > 0) {
      fetch_add(queues.waiting[priority], 1);
    }
    return false;
  }

  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void make_room(Team& team, std::uint32_t home,
                                                            std::uint32_t priority,
                                                            std::uint32_t ticket) {
    TicketQueue queue{team};
    const Ring<Slot> cells = queue.ring(home, priority);
    std::uint32_t& head = queue.shared_.homes[home].ends[priority].head;
    while (!queue.is_free(home, ticket, priority)) {
      Message oldest{};
      const std::uint32_t first = load(head);
      // Each producer evicts only from its own cell. In a crowd that all tried for the oldest
      // entry, one attempt in thousands would succeed, or none, since a failed `reserve` hides it.
      if (first != ticket - cells.capacity() || !queue.evict(home, priority, first, oldest)) {
        queue.give_way();
      } else if (oldest.op != Op::wake) {  // a full queue has no idle worker to wake
        queue.hand_to_host(oldest);
      }
    }
  }

  /// A worker pushes while holding a ticket when it admits the host's messages. Others may be
  /// waiting for that ticket's cell, so whichever of its threads has to wait empties it.
  CAGTP_HOST_DEVICE void give_way() {
    if (compare_and_swap(worker_.holds, WorkerState::held, WorkerState::in_use) ==
            WorkerState::held &&
        !redeem()) {
      store(worker_.holds, WorkerState::held);
    }
    team_.tell_workers();
    team_.yield();
  }

  const QueueSharedState& shared_;
  Team& team_;
  WorkerState& worker_;
};

}  // namespace cagtp::detail
