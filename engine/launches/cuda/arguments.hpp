#pragma once

#include <cstddef>
#include <cstdint>

#include <driver_types.h>

#include "engine/pool/protocol/sealed.hpp"

namespace cagtp::detail {

/// One block of a standard launch, on the GPU's timer.
struct BlockStamp {
  std::uint32_t started[2];
  std::uint32_t duration[2];
  std::uint32_t launch;
  std::uint32_t block;
  std::uint16_t seat;  // see StampLog
  std::uint16_t failed;
};
using SealedBlockStamp = Sealed<BlockStamp, 2>;

/// In device memory, followed by a ring of stamps, which the host copies while launches run.
struct alignas(128) StampLog {
  static constexpr std::uint32_t shift = 21;
  static constexpr std::uint32_t labels = 256;
  static constexpr std::uint32_t warps = 64;  // of an SM

  /// By seat, which is the SM's label × warps + the place of a block's first warp: the timer when
  /// that block started, with its kind in place of the lowest byte. 0 for none.
  std::uint64_t running[labels * warps];

  struct Totals {
    unsigned long long tickets;
    // Blocks that found the ring full.
    unsigned long long lost[labels];
    unsigned long long lost_time[labels];
  } totals;

  alignas(128) std::uint64_t read;  // tickets that the host is done with
};

/// In host memory.
struct LaunchReplies {
  std::uint32_t done;  // see LaunchArguments::signals
  std::uint32_t failed;
  std::uint32_t batch;
  std::uint32_t index;
  std::uint64_t submission;
  std::int64_t value;
  std::uint32_t kind;
  char reason[192];
};

/// In device memory: how the block that ends a round of a graph's loop decides on another.
struct LoopTest {
  cudaGraphConditionalHandle handle;
  const int* flag;
  std::uint32_t max_rounds;
  std::uint32_t blocks;  // that nothing in a round waits for
  // Both are 0 again when the loop ends.
  std::uint32_t blocks_done;
  std::uint32_t rounds_done;
};

/// When a block lets the next launches begin to start. They still wait for the whole launch before
/// they run their tasks. Which place is fastest depends on the plan.
enum class Trigger : std::uint8_t { never, on_exit, after_waiting, on_entry };

/// The second argument of every task type's kernel. The first is one descriptor.
struct LaunchArguments {
  const std::byte* descriptors;  // one per block, `stride` apart; null to use the first argument
  std::uint32_t stride;
  std::uint32_t first_index;
  std::uint32_t batch;
  std::uint32_t launch;  // for the log
  std::uint64_t submission;
  LaunchReplies* replies;
  std::uint32_t* failure_claim;  // in device memory
  StampLog* log;                 // null when not tracing
  LoopTest* loop;                // if this launch is among the last of a round
  std::uint8_t kind;
  Trigger trigger;
  bool signals;  // the launch's one block sets `done`: spinning on that beats a stream wait
};

}  // namespace cagtp::detail
