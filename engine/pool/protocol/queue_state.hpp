#pragma once

#include <cstdint>

#include "engine/pool/protocol/host_inbox.hpp"
#include "engine/pool/protocol/lockstep_lane.hpp"
#include "engine/pool/protocol/stamper.hpp"

namespace cagtp::detail {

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
