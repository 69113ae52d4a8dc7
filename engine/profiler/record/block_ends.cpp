#include "engine/profiler/record/block_ends.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace cagtp::trace::detail {

std::vector<TimedBlock> time_blocks(std::span<const BlockRow> rows, std::uint32_t threads,
                                    Time bound) {
  using End = TimedBlock::End;
  constexpr Time handover = 300;  // from a block's exit to the entry stamp of the next, on Hopper
  std::vector<TimedBlock> blocks;
  blocks.reserve(rows.size());
  for (std::uint32_t index = 0; index < rows.size(); ++index) {
    if (const BlockRow& row = rows[index]; row.started != 0) {
      blocks.push_back({static_cast<Time>(row.started),
                        static_cast<Time>(std::max(row.started, row.ended)), index,
                        static_cast<std::uint16_t>(row.sm),
                        row.ended != 0 && row.exited == threads ? End::measured : End::estimated});
    }
  }
  std::ranges::sort(blocks, {},
                    [](const TimedBlock& block) { return std::pair{block.sm, block.started}; });

  std::array<TimedBlock*, 64> holders{};
  std::vector<Time> lengths;
  for (TimedBlock& block : blocks) {
    for (std::uint64_t slots = rows[block.block].slots; slots != 0; slots &= slots - 1) {
      TimedBlock* before = std::exchange(holders[std::countr_zero(slots)], &block);
      if (before != nullptr && before->sm == block.sm && before->end == End::estimated) {
        before->ended = std::max(before->started, block.started - handover);
        before->end = End::inferred;
        lengths.push_back(before->ended - before->started);
      }
    }
  }

  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::nth_element(lengths.begin(), middle, lengths.end());
  for (TimedBlock& block : blocks) {
    if (block.end == End::estimated) {
      const Time likely = lengths.empty() ? bound : std::min(bound, block.started + *middle);
      block.ended = std::max(block.started, likely);
    }
  }
  return blocks;
}

}  // namespace cagtp::trace::detail
