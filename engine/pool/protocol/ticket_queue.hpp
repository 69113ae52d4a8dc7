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

  /// By any thread. It makes a fence, so the message's task sees what this thread has seen.
  CAGTP_HOST_DEVICE void push(const Message& message) {
    const std::uint32_t ticket = take_tickets(message.home, 1);
    const bool free = is_free(message.home, ticket);
    fence();
    put(message, ticket, free);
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
      put_above(*this, entry);
      entry = {.home = entry.home, .op = Op::wake};
    }
    if (!known_free) {
      make_room(*this, entry.home, 0, ticket);
    }
    ring(entry.home, 0).write(ticket, entry);
    team_.tell_workers();
  }

  /// Whether the home's first queue would be under half full with `extra` more entries.
  [[nodiscard]] CAGTP_HOST_DEVICE bool has_room(std::uint32_t home, std::uint32_t extra) const {
    const QueueEnds& ends = shared_.homes[home].ends[0];
    return is_past(load(ends.head) + shared_.cells.capacity() / 2, load(ends.tail) + extra);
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
    std::uint32_t head;
    std::uint32_t tail;
    [[nodiscard]] CAGTP_HOST_DEVICE bool has_work() const {
      return waiting.top() != 0 || is_past(tail, head);
    }
  };
  [[nodiscard]] CAGTP_HOST_DEVICE Survey survey() const {
    const QueueEnds& ends = shared_.homes[own_home()].ends[0];
    return {waiting(), load(ends.head), load(ends.tail)};
  }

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
  [[nodiscard]] CAGTP_HOST_DEVICE Ring<Slot> ring(std::uint32_t home,
                                                  std::uint32_t priority) const {
    return shared_.cells.nth(home * priority_levels + priority);
  }

  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t& turn(const Ring<Slot>& cells,
                                                      std::uint32_t ticket) const {
    return shared_.turns[(cells.cells - shared_.cells.cells) + cells.place(ticket)];
  }

  /// Into the queue of its own priority. No wait in there is for the first queue.
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void put_above(TicketQueue queue, Message entry) {
    Home& home = queue.shared_.homes[entry.home];
    const std::uint32_t ticket = fetch_add(home.ends[entry.priority].tail, 1);
    if (!queue.is_free(entry.home, ticket, entry.priority)) {
      make_room(queue, entry.home, entry.priority, ticket);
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

  /// Rare, so kept out of line; it takes the queue by value to leave the caller's in registers.
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void make_room(TicketQueue queue, std::uint32_t home,
                                                            std::uint32_t priority,
                                                            std::uint32_t ticket) {
    const Ring<Slot> cells = queue.ring(home, priority);
    std::uint32_t& head = queue.shared_.homes[home].ends[priority].head;
    while (!queue.is_free(home, ticket, priority)) {
      Message oldest{};
      const std::uint32_t first = load(head);
      const std::uint32_t occupant = ticket - cells.capacity();
      // A failed `reserve` hides an entry for a moment, so a crowd could keep all its members from
      // succeeding. Above normal priority, each producer therefore evicts only from its own cell.
      const bool may_evict = priority == 0 ? !is_past(first, occupant) : first == occupant;
      if (!may_evict || !queue.evict(home, priority, first, oldest)) {
        queue.give_way();
      } else if (oldest.op != Op::wake) {  // a full queue has no idle worker to wake
        oldest.flags |= Message::evicted;
        system_fence();
        report(queue.shared_.common, queue.team_, oldest);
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
