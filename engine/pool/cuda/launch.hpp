#pragma once

#include <cstdint>

#include "engine/pool/protocol/shared_state.hpp"

namespace cagtp::detail {

/// In device memory. The last block to leave clears it for the next launch.
struct LaunchWords {
  static constexpr std::uint32_t retired = 1U << 31U;

  alignas(128) std::uint32_t dozing;  // workers that are ready to go; `retired` once all are
  std::uint32_t hurry;                // the host's request to stop, copied here to spare PCIe
  alignas(128) std::uint32_t started;
  std::uint32_t left;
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
  std::uint32_t sms;
  std::uint32_t workers_per_sm;
  std::uint32_t number;
  bool blocks_host;  // the launch call returns only when the kernel ends
  std::uint64_t idle_ns;
  std::uint64_t slice_ns;  // 0 for no limit
};

}  // namespace cagtp::detail
