#pragma once

#include <cstddef>
#include <cstdint>

#include <driver_types.h>

#include "engine/launches/failure_marks.hpp"
#include "engine/pool/protocol/sealed.hpp"

namespace cagtp::detail {

/// One block of a standard launch, on the GPU's timer.
struct BlockStamp {
  std::uint32_t started[2];
  std::uint32_t duration[2];
  std::uint32_t launch;
  std::uint32_t block;  // for a spawned task, the nanoseconds from its spawning to its start
  std::uint16_t seat;   // see StampLog
  std::uint16_t flags;  // TaskRecord's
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
  std::uint32_t done;       // see LaunchArguments::signals
  std::uint32_t cancelled;  // by the host, for the loop over generations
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
  const FailureMarks* marks;  // null if nothing in the plan can fail
  std::uint32_t max_rounds;
  std::uint32_t blocks;  // that nothing in a round waits for
  // Both are 0 again when the loop ends.
  std::uint32_t blocks_done;
  std::uint32_t rounds_done;
};

/// When a block lets the next launches begin to start. They still wait for the whole launch before
/// they run their tasks. Which place is fastest depends on the plan.
enum class Trigger : std::uint8_t { never, on_exit, after_waiting, on_entry };

/// The task of a plan from which a spawned one descends. It stands before that one's descriptor.
struct alignas(16) Ancestry {
  FailureMarks* marks;
  std::uint64_t spawned;  // on the GPU's timer, when tracing
  std::uint32_t batch;
  std::uint32_t index;
};

/// In device memory: the spawned tasks of one type. Its parts serve the generations in turn. While
/// one is read, the next is filled and the third is emptied. A plan's tasks fill part 0.
struct SpawnQueue {
  static constexpr std::uint32_t part_count = 3;

  struct alignas(64) Part {
    std::uint32_t count;  // above the capacity, the generation is dropped
    alignas(32) std::uint32_t claimed;
  } parts[part_count];
  std::byte* entries;
  std::uint32_t key;
  std::uint32_t stride;
  std::uint32_t capacity;  // of each part

  [[nodiscard]] CAGTP_HOST_DEVICE std::byte* entry(std::uint32_t part, std::uint32_t place) const {
    return entries + (std::size_t{part} * capacity + place) * stride;
  }
};

/// The second argument of a generation's kernel.
struct GenerationArguments {
  cudaGraphConditionalHandle loop;
  std::uint8_t queue;
  std::uint8_t part;  // that it reads
  bool decides;       // whether the loop goes on
};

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
  FailureMarks* marks;           // null if a failure can change nothing else in the plan
  SpawnQueue* queues;
  std::uint32_t kept_at;  // in dynamic shared memory
  std::uint32_t kept_bytes;
  std::uint8_t queue_count;
  std::uint8_t spawn_part;
  std::uint8_t kind;
  Trigger trigger;
  bool guarded;  // something that it waits for can fail
  bool signals;  // the launch's one block sets `done`: spinning on that beats a stream wait
};

}  // namespace cagtp::detail
