#pragma once

#include <cstdint>

#include "engine/pool/protocol/ticket_queue.hpp"

namespace cagtp::detail {

/// What the threads of a worker share about the inbox.
struct InboxState {
  std::uint32_t held;
  std::uint32_t tried;    // the timer's low half when it last tried to take the inbox
  std::uint32_t glanced;  // when it last checked that somebody looks
  std::uint32_t busy_at;  // and when it last had reason to expect a message
  std::uint32_t first;    // the messages to admit
  std::uint32_t count;
  std::uint32_t refused;
};

/// Moves the host's messages from the feed into the device queue.
///
/// No thread is set aside for this, because an extra warp would cost every task registers. Workers
/// take turns: an idle one keeps the inbox and polls the host, and if none is idle, the busy ones
/// look between tasks.
template <class Team>
class HostInbox {
 public:
  CAGTP_HOST_DEVICE HostInbox(const QueueSharedState& shared, Team& team, WorkerState& worker,
                              InboxState& state)
      : shared_{shared}, team_{team}, queue_{shared, team, worker}, state_{state} {}

  /// By the leader of an idle worker. True if there is something to `admit`.
  CAGTP_HOST_DEVICE bool watch(std::uint32_t now, std::uint64_t idle) {
    if (state_.held == 0) {
      // Polling the host delays what arrives for this worker, so one that has just run a plan's
      // task leaves the inbox to those with less to expect.
      const bool willing = idle >= Team::inbox_idle || now - state_.busy_at < Team::inbox_idle;
      if (!willing || now - state_.tried < Team::inbox_retry || !take(now)) {
        return glance(now);
      }
    }
    return look(now, Team::keeps_inbox);
  }

  /// After a launch or a plan's end, every worker may have just been busy, and the host's next
  /// message is near. This one then takes the inbox as soon as it is idle.
  CAGTP_HOST_DEVICE void expect() { state_.busy_at = static_cast<std::uint32_t>(team_.now()); }

  /// Whether it is time for `glance`.
  [[nodiscard]] CAGTP_HOST_DEVICE bool due(std::uint32_t now) const {
    return now - state_.glanced >= Team::inbox_neglect;
  }

  /// The same for a worker that has read when anybody last `looked`. Workers differ in interval, so
  /// that those which end their tasks together do not all stop.
  [[nodiscard]] CAGTP_HOST_DEVICE bool due(std::uint32_t now, std::uint32_t looked) const {
    return due(now) && now - looked >= Team::inbox_neglect / 8 * (8 + team_.worker() % 32);
  }

  /// By the leader, between tasks: looks only if nobody has for a while.
  CAGTP_HOST_DEVICE bool glance(std::uint32_t now) {
    if (!due(now)) {
      return false;
    }
    state_.glanced = now;
    const std::uint32_t looked = load(shared_.common.device->inbox_looked);
    team_.hear_requests();
    return now - looked >= Team::inbox_neglect && take(now) && look(now, false);
  }

  CAGTP_HOST_DEVICE void leave() {
    if (state_.held != 0) {
      state_.held = 0;
      store(shared_.common.device->inbox_taken, 0);
    }
  }

  /// By all threads, one message each. It stops at the first whose queue has no room.
  CAGTP_HOST_DEVICE void admit() {
    const std::uint32_t first = state_.first;
    const std::uint32_t count = state_.count;
    for (std::uint32_t done = 0; done < count; done += team_.size()) {
      const std::uint32_t mine = done + team_.rank();
      Message message{};
      if (mine < count &&
          !(shared_.feed.read(first + mine, message) && queue_.has_room(message.home, extra()))) {
        lower(state_.refused, mine);
      }
      team_.sync();
      const std::uint32_t refused = state_.refused;
      if (mine < refused) {
        enter(message);
      }
      team_.sync();
      if (refused < count) {
        break;
      }
    }
    if (team_.rank() == 0) {
      state_.first += state_.refused;
      store(shared_.common.device->admitted, state_.first);
      fence();  // for whoever takes the inbox next
      store(shared_.common.host->admitted, state_.first);
      if (state_.refused > 0) {
        expect();
        team_.tell_host();
      }
    }
  }

 private:
  static constexpr std::uint32_t most_at_once = 1024;

  /// Messages of other threads that may enter this one's queue before it.
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t extra() const {
    return team_.rank() / (shared_.placing == Placing::shared ? 1 : shared_.common.workers);
  }

  CAGTP_HOST_DEVICE static void lower(std::uint32_t& word, std::uint32_t value) {
    for (std::uint32_t seen = load(word); value < seen;) {
      const std::uint32_t before = compare_and_swap(word, seen, value);
      seen = before == seen ? value : before;
    }
  }

  CAGTP_HOST_DEVICE bool take(std::uint32_t now) {
    DeviceWords& words = *shared_.common.device;
    state_.tried = now;
    if (load(words.inbox_taken) != 0 || compare_and_swap(words.inbox_taken, 0, 1) != 0) {
      return false;
    }
    acquire_fence();
    state_.held = 1;
    state_.first = load(words.admitted);
    return true;
  }

  CAGTP_HOST_DEVICE bool look(std::uint32_t now, bool keep) {
    const std::uint32_t fed = load(shared_.common.host->fed);
    // An inbox that seems long neglected brings the busy workers here, where they hear to leave.
    store(shared_.common.device->inbox_looked, team_.ask_host() ? now - (1U << 30U) : now);
    const std::uint32_t waiting = fed - state_.first;
    state_.count = state_.refused = waiting < most_at_once ? waiting : most_at_once;
    if (waiting == 0 && !keep) {
      leave();
    }
    return waiting > 0;
  }

  CAGTP_HOST_DEVICE void enter(Message& message) {
    system_acquire_fence();
    if ((message.flags & Message::opening) != 0) {
      message.flags &= ~Message::opening;
      Round round{};
      if (message.op == Op::token) {
        round = message.payload.round;
      } else {
        round.first_id = message.node;
      }
      round.released = static_cast<std::uint32_t>(team_.now());
      shared_.jobs[message.job].round = round;
      if (round.flag != nullptr) {
        store(*round.flag, 0);
      }
    }
    fence();
    if (message.op == Op::spawned && (message.flags & Message::remote) != 0) {
      message.index = static_cast<std::uint32_t>(team_.now());  // its report had no room for that
    }
    queue_.push(message);
  }

  const QueueSharedState& shared_;
  Team& team_;
  TicketQueue<Team> queue_;
  InboxState& state_;
};

}  // namespace cagtp::detail
