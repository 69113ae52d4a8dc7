#pragma once

#include <cstdint>

#include "engine/pool/protocol/succession.hpp"
#include "engine/pool/protocol/ticket_queue.hpp"

namespace cagtp::detail {

/// What the threads of a worker share about the inbox.
struct InboxState {
  enum Role : std::uint32_t { none, keeper, visitor };

  Role role;
  std::uint32_t tried;      // the timer's low half when it last tried to visit
  std::uint32_t glanced;    // when it last checked that somebody looks
  std::uint32_t crowded;    // its latest ticket found an entry waiting
  std::uint32_t was_empty;  // since it became the keeper, so the next message is a new one
  std::uint32_t received;   // when it last took a job for itself
  std::uint32_t first;      // the messages to admit
  std::uint32_t count;
  std::uint32_t refused;
};

/// Takes the host's messages from the feed.
///
/// No thread is set aside for this, because an extra warp would cost every task registers. A worker
/// that runs out of work becomes the *keeper*, if there is none, and polls the host in place of
/// taking a ticket. It runs a job that arrives alone itself, and moves others into the device
/// queue. Without a keeper, idle workers *visit* the inbox, and if none is idle, the busy ones do
/// between tasks.
///
/// An *errand* is a single untraced task that has only just come, whole in its message. Nothing
/// need be fetched or checked for it, so it takes a short way there and back.
template <class Team>
class HostInbox {
 public:
  /// What a worker with neither work nor a ticket does next.
  enum class Duty : std::uint8_t { keep, ask_again, queue };
  enum class Found : std::uint8_t { nothing, errand, job, messages, too_late };

  CAGTP_HOST_DEVICE HostInbox(const QueueSharedState& shared, Team& team, WorkerState& worker,
                              InboxState& state)
      : shared_{shared},
        team_{team},
        worker_{worker},
        queue_{shared, team, worker},
        state_{state} {}

  [[nodiscard]] CAGTP_HOST_DEVICE bool is_keeper() const {
    return state_.role == InboxState::keeper;
  }

  /// By the leader. A keeper that has seen a backlog is a keeper no longer.
  CAGTP_HOST_DEVICE Duty attend() {
    if (is_keeper()) {
      return Duty::keep;
    }
    if (state_.crowded != 0) {
      return Duty::queue;
    }
    const std::uint64_t word = load(shared_.common.device->inbox);
    if (queue_.survey().has_work() || role_in(word) == InboxState::keeper) {
      return Duty::queue;
    }
    if (take(word, InboxState::keeper)) {
      return Duty::keep;
    }
    return Team::keeps_inbox ? Duty::ask_again : Duty::queue;
  }

  /// By the leader, after an errand: bids for the inbox as it has left it. The answer can be on its
  /// way while the errand's end is reported.
  CAGTP_HOST_DEVICE std::uint64_t bid() {
    const std::uint64_t left = state_.first;
    return compare_and_swap(shared_.common.device->inbox, left,
                            left | (std::uint64_t{InboxState::keeper} << 32U));
  }

  /// With the answer. Returns whether it is the keeper again.
  CAGTP_HOST_DEVICE bool resume(std::uint64_t answer, std::uint32_t now) {
    const bool won = answer == state_.first;
    state_.role = won ? InboxState::keeper : InboxState::none;
    state_.was_empty = now - state_.received < Team::inbox_unattended ? 1 : 0;
    return won;
  }

  /// By the front of the keeper; the leader gets the answer. A job becomes the current message.
  CAGTP_HOST_DEVICE Found poll() {
    const bool leads = team_.rank() == 0;
    const std::uint32_t first = state_.first;
    if (leads) {
      note_look(static_cast<std::uint32_t>(team_.now()));
    }
    std::uint32_t seen = 0;
    bool backlog = false;
    std::uint32_t polls = 0;
    for (; polls < Team::inbox_polls; ++polls) {
      const auto survey = leads ? queue_.survey() : typename TicketQueue<Team>::Survey{};
      seen = team_.read_feed(shared_.feed, first, worker_.current);
      backlog = survey.has_work();
      if (team_.any_in_front(seen != 0 || backlog)) {
        break;
      }
    }
    if (!leads) {
      return Found::nothing;
    }
    team_.note_misses(polls);
    state_.was_empty |= polls > 0 ? 1 : 0;
    if (seen != 0) {
      return team_.wake_up() ? receive(seen == 1 && !backlog) : Found::too_late;
    }
    if (backlog || !Team::keeps_inbox) {
      leave();
    }
    return Found::nothing;
  }

  /// By the leader of an idle worker that has a ticket. True if there is something to `admit`.
  CAGTP_HOST_DEVICE bool watch(std::uint32_t now, std::uint64_t idle) {
    // However many workers there are, they ask no more often than one word can answer.
    const std::uint32_t interval = Team::inbox_retry * (1 + shared_.common.workers / 128);
    if (idle < Team::inbox_unattended || now - state_.tried < interval) {
      return glance(now);
    }
    state_.tried = now;
    return visit(now, Team::inbox_unattended);
  }

  /// Whether it is time for `glance`.
  [[nodiscard]] CAGTP_HOST_DEVICE bool due(std::uint32_t now) const {
    return now - state_.glanced >= Team::inbox_neglect;
  }

  /// By the leader of a busy worker, which has read its queue's length and when anybody last
  /// `looked`: whether to stop and `glance`. Workers differ in interval, so that those which end
  /// their tasks together do not all stop.
  CAGTP_HOST_DEVICE bool interrupts(std::uint32_t now, std::uint32_t looked, std::int32_t length) {
    const std::uint32_t interval = Team::inbox_neglect / 8 * (8 + team_.worker() % 32);
    if (!due(now) || !is_neglected(now, looked, interval)) {
      return false;
    }
    team_.hear_requests();
    return has_mail(now, looked, has_room(length));
  }

  /// Whether nobody has looked for that long. Another worker may have looked after `now`.
  CAGTP_HOST_DEVICE static bool is_neglected(std::uint32_t now, std::uint32_t looked,
                                             std::uint32_t interval) {
    return now + interval - looked >= 2 * interval;
  }

  /// By the leader, between tasks: visits only if nobody has looked for a while.
  CAGTP_HOST_DEVICE bool glance(std::uint32_t now) {
    if (!due(now)) {
      return false;
    }
    state_.glanced = now;
    team_.hear_requests();
    return visit(now, Team::inbox_neglect);
  }

  /// By the leader of a worker that would rather not stop. If there is mail, `glance` is due.
  ///
  /// Of those that have read the same `looked`, only one asks the host. A thousand would each wait
  /// a millisecond for the answer, and by then the inbox would seem neglected again.
  CAGTP_HOST_DEVICE bool has_mail(std::uint32_t now, std::uint32_t looked, bool can_admit) {
    DeviceWords& words = *shared_.common.device;
    const auto admitted = static_cast<std::uint32_t>(load(words.inbox));
    if (compare_and_swap(words.inbox_looked, looked, now) != looked) {
      return false;
    }
    if (can_admit && is_past(load(shared_.common.host->fed), admitted)) {
      store(words.inbox_looked, looked);
      state_.glanced = now - Team::inbox_neglect;
      return true;
    }
    note_look(now);
    return false;
  }

  CAGTP_HOST_DEVICE void leave() {
    if (state_.role != InboxState::none) {
      state_.role = InboxState::none;
      store(shared_.common.device->inbox, state_.first);
    }
  }

  /// By all threads, one message each. It stops at the first whose queue has no room.
  CAGTP_HOST_DEVICE void admit() {
    const std::uint32_t first = state_.first;
    const std::uint32_t count = state_.count;
    for (std::uint32_t done = 0; done < count; done += team_.size()) {
      const std::uint32_t mine = done + team_.rank();
      Message message{};
      if (mine < count && !(shared_.feed.read(first + mine, message) && has_room(message))) {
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
      fence();  // for whoever takes the inbox next
      advance(state_.refused);
      team_.tell_host();
      if (!is_keeper() || !Team::keeps_inbox || state_.refused < count) {
        leave();
      }
    }
  }

 private:
  static constexpr std::uint32_t most_at_once = 1024;

  CAGTP_HOST_DEVICE static std::uint64_t role_in(std::uint64_t word) { return word >> 32U; }

  CAGTP_HOST_DEVICE static void lower(std::uint32_t& word, std::uint32_t value) {
    for (std::uint32_t seen = load(word); value < seen;) {
      const std::uint32_t before = compare_and_swap(word, seen, value);
      seen = before == seen ? value : before;
    }
  }

  /// Other threads' messages may enter the same queue before this one.
  [[nodiscard]] CAGTP_HOST_DEVICE bool has_room(const Message& message) const {
    const bool shared = shared_.placing == Placing::shared;
    const std::uint32_t others = team_.rank() / (shared ? 1 : shared_.common.workers);
    return has_room(queue_.length(shared ? 0 : message.home) + static_cast<std::int32_t>(others));
  }
  /// The host's messages fill at most half of a queue.
  [[nodiscard]] CAGTP_HOST_DEVICE bool has_room(std::int32_t length) const {
    return length < queue_.capacity() / 2;
  }

  CAGTP_HOST_DEVICE bool take(std::uint64_t word, InboxState::Role role) {
    const std::uint64_t taken = word | (std::uint64_t{role} << 32U);
    if (role_in(word) != InboxState::none ||
        compare_and_swap(shared_.common.device->inbox, word, taken) != word) {
      return false;
    }
    acquire_fence();
    state_.role = role;
    state_.first = static_cast<std::uint32_t>(word);
    state_.was_empty = 0;
    return true;
  }

  CAGTP_HOST_DEVICE void note_look(std::uint32_t now) {
    // An inbox that seems long neglected brings the busy workers here, where they hear to leave.
    store(shared_.common.device->inbox_looked, team_.ask_host() ? now - (1U << 30U) : now);
  }

  /// The keeper may have taken a message that the host has yet to count.
  CAGTP_HOST_DEVICE bool count_messages(std::uint32_t known) {
    const std::uint32_t fed = load(shared_.common.host->fed);
    const std::uint32_t waiting = is_past(fed, state_.first) ? fed - state_.first : known;
    state_.count = state_.refused = waiting < most_at_once ? waiting : most_at_once;
    return waiting > 0;
  }

  CAGTP_HOST_DEVICE bool visit(std::uint32_t now, std::uint32_t unattended) {
    const std::uint64_t word = load(shared_.common.device->inbox);
    const std::uint32_t looked = load(shared_.common.device->inbox_looked);
    if (!is_neglected(now, looked, unattended) || !take(word, InboxState::visitor)) {
      return false;
    }
    note_look(now);
    if (!count_messages(0)) {
      leave();
      return false;
    }
    return true;
  }

  CAGTP_HOST_DEVICE void advance(std::uint32_t messages) {
    state_.first += messages;
    store(shared_.common.host->admitted, state_.first);
  }

  /// With the feed's next message in `current`.
  CAGTP_HOST_DEVICE Found receive(bool alone) {
    Message& message = worker_.current;
    if (!alone || (message.flags & Message::opening) == 0 || Succession::is_follower(message) ||
        shared_.placing != Placing::shared) {
      count_messages(1);
      return Found::messages;
    }
    system_acquire_fence();
    const bool is_errand = state_.was_empty != 0 && message.op == Op::task &&
                           (message.flags & Message::remote) == 0 &&
                           shared_.stamps.cells == nullptr;
    const std::uint64_t now = team_.now();
    state_.received = static_cast<std::uint32_t>(now);
    store(shared_.common.device->inbox_looked, state_.received);
    advance(1);
    leave();
    team_.tell_workers();
    worker_.has_current = 1;
    if (is_errand) {
      message.flags &= ~Message::opening;
      return Found::errand;
    }
    open_job(shared_.jobs, message, now);
    return Found::job;
  }

  CAGTP_HOST_DEVICE void enter(Message message) {
    system_acquire_fence();
    if (Succession::is_follower(message) && !Succession::join(shared_, message)) {
      return;
    }
    if ((message.flags & Message::opening) != 0) {
      open_job(shared_.jobs, message, team_.now());
    }
    if (ChildStore::is_relayed(message)) {
      message.index = static_cast<std::uint32_t>(team_.now());  // its report had no room for that
    }
    queue_.push(message);
  }

  const QueueSharedState& shared_;
  Team& team_;
  WorkerState& worker_;
  TicketQueue<Team> queue_;
  InboxState& state_;
};

}  // namespace cagtp::detail
