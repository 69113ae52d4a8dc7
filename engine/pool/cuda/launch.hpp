#pragma once

#include <cstdint>

#include "engine/pool/protocol/shared_state.hpp"
#include "engine/runtime/stream_marks.hpp"

namespace cagtp::detail {

/// In device memory. The last block to leave clears it for the next launch.
struct LaunchWords {
  alignas(128) std::uint32_t awake;  // see Attendance
  // Copies of the host's requests, to spare PCIe: to leave when idle, and to leave between tasks.
  std::uint32_t hurry;
  std::uint32_t give_way;
  alignas(128) std::uint32_t started;
  std::uint32_t left;
  std::uint64_t began_at;
};

/// One of the pool's SMs, which are numbered without gaps.
struct SmEntry {
  std::uint32_t owner;  // the hardware's label + 1
  std::uint32_t taken;
};

/// The resident kernel's first argument.
struct Launch {
  LaunchWords* words;
  SmEntry* sm_entries;
  std::uint32_t* launch_of;  // in host memory, by worker: the latest in which it has started
  std::uint32_t sms;
  std::uint32_t workers_per_sm;
  std::uint32_t number;
  std::uint32_t kept_at;  // in dynamic shared memory
  std::uint32_t kept_bytes;
  bool blocks_host;  // the launch call returns only when the kernel ends
  std::uint64_t idle_ns;
  std::uint64_t slice_ns;  // 0 for no limit
  Signal give_way;
  std::uint64_t least_stay_ns;  // before it heeds that, so that its own work goes on too
};

}  // namespace cagtp::detail
