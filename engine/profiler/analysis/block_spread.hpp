#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/profiler/analysis/scope.hpp"

namespace cagtp::trace {

/// How one kernel's blocks lay on the SMs.
struct BlockSpread {
  std::uint64_t blocks = 0;
  std::uint64_t unmeasured = 0;  // whose ends are inferred or estimated
  std::uint32_t sms = 0;         // of the GPU
  std::uint32_t sms_used = 0;
  double waves = 0;  // the grid, over the blocks that the GPU holds at once; 0 if that is unknown
  Time duration = 0;
  Time busy = 0;  // summed over the SMs: the time with at least one of its blocks
  Time tail = 0;  // from when the first SM that it used had none left
  Time mean_block = 0;
  Time longest_block = 0;

  [[nodiscard]] Time idle() const { return std::max<Time>(duration * sms - busy, 0); }
  /// The most that it would win if its work were spread evenly over all SMs.
  [[nodiscard]] Time even_win() const { return idle() / std::max<Time>(sms, 1); }
  [[nodiscard]] double imbalance() const {
    return static_cast<double>(longest_block) / static_cast<double>(std::max<Time>(mean_block, 1));
  }
};

/// The launches of one kernel with one grid.
struct KernelBlocks {
  std::string name;
  std::string grid;
  std::uint64_t launches = 0;
  /// Without recorded blocks, the figures follow from the launch, if all blocks take equally long.
  bool measured = true;
  BlockSpread sum;  // counts and times summed; the rest as in the launch that wasted most
  /// `even_win`, less the share of the time in which another kernel ran on the GPU.
  Time waste = 0;
  Time watching_cost = 0;  // estimated
  Evidence worst;
  /// What launched `worst`.
  std::string operator_name;
  std::string line;
};

/// A kernel itself, or the kernel of a block. Otherwise null.
const Span* kernel_of(const RunIndex& run, const Span& span);

/// Nothing unless its blocks were recorded.
std::optional<BlockSpread> spread_of(const RunIndex& run, const Span& kernel);

}  // namespace cagtp::trace
