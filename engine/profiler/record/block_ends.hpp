#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/profiler/record/block_row.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::trace::detail {

struct TimedBlock {
  enum class End : std::uint8_t {
    measured,
    inferred,   // other blocks took all its warp slots at one moment
    estimated,  // the kernel's median, within what its slots and the kernel's end allow
  };
  Time started = 0;
  Time ended = 0;
  std::uint32_t block = 0;
  std::uint16_t sm = 0;
  End end = End::measured;
};

/// The blocks that have started, by SM and start. A row with `threads` exits has its own end. The
/// kernel had ended by `bound`.
std::vector<TimedBlock> time_blocks(std::span<const BlockRow> rows, std::uint32_t threads,
                                    Time bound);

}  // namespace cagtp::trace::detail
