#pragma once

#include <cstddef>
#include <cstdint>

namespace cagtp::detail {

/// One block of a standard launch, on the GPU's timer.
struct BlockStamp {
  std::uint64_t started;
  std::uint64_t ended;
  std::uint32_t launch;
  std::uint32_t block;
  std::uint16_t sm;
  bool failed;
};

/// In device memory, followed by `capacity` stamps. Blocks beyond those add to their SM's totals.
struct StampLog {
  static constexpr std::uint32_t capacity = 1U << 21U;
  static constexpr std::uint32_t labels = 1024;

  unsigned long long count;
  unsigned long long lost[labels];
  unsigned long long lost_time[labels];
};

/// In host memory.
struct LaunchReplies {
  std::uint32_t done;  // see LaunchArguments::signal
  std::uint32_t failed;
  std::uint32_t batch;
  std::uint32_t index;
  std::uint64_t submission;
  std::int64_t value;
  std::uint32_t kind;
  char reason[192];
};

/// The second argument of every task type's kernel. The first is one descriptor.
struct LaunchArguments {
  const std::byte* descriptors;  // one per block, `stride` apart; null to use the first argument
  std::uint32_t stride;
  std::uint32_t first_index;
  std::uint32_t batch;
  std::uint32_t kind;
  std::uint64_t submission;
  LaunchReplies* replies;
  std::uint32_t* failure_claim;  // in device memory
  StampLog* log;                 // null when not tracing
  std::uint32_t launch;          // for the log
  /// If not 0, the launch's one block writes this to `done`: spinning on that beats a stream wait.
  std::uint32_t signal;
};

}  // namespace cagtp::detail
