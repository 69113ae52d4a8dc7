#pragma once

#include <cstdint>

#include "engine/pool/protocol/host_inbox.hpp"
#include "engine/pool/protocol/stamper.hpp"

namespace cagtp::detail {

/// What the threads of a worker share while it holds a lane.
struct LaneState {
  enum class Turn : std::uint32_t {
    run,        // the current message names a task that may start
    pass,       // the lane has no task, or no further task, in this node
    pause,      // the inbox or the time slice is due; the lane stays with this worker
    hand_back,  // other work waits for a worker, so the lane goes back to the queue
    leave,      // the plan is over for this lane
  };
  Turn turn;
  std::uint32_t number;
  std::uint32_t resumed;  // it has run its first task of the node, and claims the others
  // For the rear thread, which must read nothing that the front changes meanwhile.
  std::uint32_t spoiled;
  std::uint32_t period;
};

/// What the threads of a device-queue worker share.
struct QueueState {
  enum class Action : std::uint32_t { choose, run, admit, release, quit };
  enum class Verdict : std::uint32_t { go, cancelled, outranked };
  static constexpr std::uint32_t edges_at_once = 32;

  WorkerState worker;
  Node node;  // of the current token
  InboxState inbox;
  LaneState lane;
  StamperState stamper;
  Action action;

  // The task in hand.
  Round round;  // if it is no token
  Verdict verdict;
  std::uint32_t continued;  // it came from this worker's last task, not from a queue
  std::uint32_t spawned;
  std::uint32_t failed;

  // The node that has ended.
  alignas(16) Message ended;
  std::uint32_t ready_count;  // successors that are ready and need several tokens
  Edge ready[edges_at_once];
  std::uint8_t ready_flags[edges_at_once];
};

}  // namespace cagtp::detail
