#pragma once

#include <cstdint>

#include "engine/pool/protocol/host_inbox.hpp"
#include "engine/pool/protocol/stamper.hpp"

namespace cagtp::detail {

/// What the threads of a worker share while it holds a lane.
struct LaneState {
  enum class Turn : std::uint32_t {
    run,        // the current message names a task
    pass,       // the entry is over, or is skipped
    pause,      // the inbox or the time slice is due; the lane stays with this worker
    hand_back,  // other work waits for a worker, so the lane goes back to the queue
    cancel,     // the plan is cancelled
    leave,      // the plan is over for this lane
  };
  Turn turn;
  std::uint32_t claims_ahead;  // the task in hand makes its claim as it starts
  Turn awaited;                // how the wait for the entry's dependencies ended
  std::uint32_t may_start;     // they have ended, so further tasks of the entry need no wait
  std::uint32_t looked;        // the interval of time in which it last looked around
  std::uint32_t found_kept;    // by the task in hand
  std::uint32_t was_early;     // its prologue, which ended before its dependencies
  SumsRelay sums;
};

/// What a token needs on its way through a batch; see Sweep.
struct alignas(16) SweepState {
  std::uint32_t* claimed;
  std::uint32_t first_claim;
  std::uint32_t count;
  std::uint32_t stride;       // 0 where tasks are claimed
  std::uint32_t ahead_until;  // a task below this has its claim made beforehand
  std::uint32_t claims_late;  // the task in hand has yet to make its claim
  std::uint32_t next;         // 0 if there is none, or it is not known yet

  /// The `next` of a task with that claim.
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t after(std::uint32_t task,
                                                      std::uint32_t claim) const {
    const std::uint32_t number = stride != 0 ? task + stride : claim;
    return number < count ? number : 0;
  }
};

/// What the threads of a device-queue worker share.
struct QueueState {
  enum class Action : std::uint32_t { choose, run, errand, poll, admit, release, quit };
  enum class Verdict : std::uint32_t { go, cancelled, outranked };
  /// For the tasks that this worker spawns: the queue is filling up, has enough for the workers, is
  /// running low, or has many waiting at it.
  enum class Demand : std::uint32_t { glut, none, slight, great };
  static constexpr std::uint32_t edges_at_once = 32;

  WorkerState worker;
  Node node;       // of the current token
  Node next_node;  // of a lane, fetched while a task runs
  InboxState inbox;
  LaneState lane;
  SweepState sweep;
  StamperState stamper;
  Action action;
  std::uint32_t signals_read;  // the timer's low half when they last stood in no task's way
  Demand demand;               // as last seen
  std::uint64_t idle_since;

  // The task in hand.
  Round round;            // if it is no token
  std::uint64_t started;  // if it is traced
  Verdict verdict;
  std::uint32_t continued;  // it came from this worker's last task, not from a queue
  std::uint32_t is_new;     // it was submitted too recently to have been cancelled
  std::uint32_t is_errand;  // see HostInbox
  std::uint32_t spawned;    // tasks
  std::uint32_t failed;
  std::uint32_t heir_count;  // spawning may count past the most
  std::uint32_t first_heir;  // its place in the worker's ring
  std::uint32_t blocks_sought;

  // The node that has ended.
  alignas(16) Message ended;
  std::uint32_t ready_count;  // successors that are ready and need several tokens
  Edge ready[edges_at_once];
  std::uint8_t ready_flags[edges_at_once];
  std::uint32_t first_dealt;  // of their tokens, end to end
  std::uint32_t end_dealt;
  std::uint32_t first_ticket;
};

}  // namespace cagtp::detail
