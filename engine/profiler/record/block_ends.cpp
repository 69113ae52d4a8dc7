#include "engine/profiler/record/block_ends.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace cagtp::trace::detail {
namespace {

/// From a warp's exit to the entry stamp of the block that gets its slot, on Hopper.
constexpr Time handover = 250;

/// An SM frees each warp's slot as that warp ends. So a block may run on after one of its slots has
/// gone to another, and has ended once all have.
struct SlotsTaken {
  Time first = 0;
  Time last = 0;
  int count = 0;
};

/// `blocks` are in order of SM and start.
std::vector<SlotsTaken> slots_taken(std::span<const TimedBlock> blocks,
                                    std::span<const BlockRow> rows) {
  std::vector<SlotsTaken> taken(blocks.size());
  std::array<const TimedBlock*, 64> holders{};
  for (const TimedBlock& block : blocks) {
    for (std::uint64_t slots = rows[block.block].slots; slots != 0; slots &= slots - 1) {
      const TimedBlock* before = std::exchange(holders[std::countr_zero(slots)], &block);
      if (before != nullptr && before->sm == block.sm) {
        SlotsTaken& own = taken[before - blocks.data()];
        own.last = std::max(before->started, block.started - handover);
        own.first = own.count++ == 0 ? own.last : own.first;
      }
    }
  }
  return taken;
}

}  // namespace

std::vector<TimedBlock> time_blocks(std::span<const BlockRow> rows, std::uint32_t threads,
                                    Time bound) {
  using End = TimedBlock::End;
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

  const std::vector<SlotsTaken> taken = slots_taken(blocks, rows);
  const auto noted = [&](const TimedBlock& block) {
    return std::popcount(rows[block.block].slots);
  };
  std::vector<Time> lengths;
  std::vector<Time> rough_lengths;
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    TimedBlock& block = blocks[at];
    if (block.end == End::measured) {
      continue;
    }
    const bool all_taken = taken[at].count > 0 && taken[at].count == noted(block);
    block.ended = all_taken ? taken[at].last : std::max(block.started, bound);
    if (all_taken && taken[at].last - taken[at].first <= handover) {
      block.end = End::inferred;
      lengths.push_back(block.ended - block.started);
    } else if (taken[at].count > 0) {
      rough_lengths.push_back(taken[at].last - block.started);
    }
  }
  if (lengths.empty()) {
    lengths = std::move(rough_lengths);
  }

  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::nth_element(lengths.begin(), middle, lengths.end());
  for (std::size_t at = 0; at < blocks.size() && !lengths.empty(); ++at) {
    if (TimedBlock& block = blocks[at]; block.end == End::estimated) {
      // Where some warps note no slot, one of those may have taken it long before.
      const bool all_noted = 32U * noted(block) >= threads;
      block.ended =
          std::min(block.ended, std::max(block.started + *middle, all_noted ? taken[at].first : 0));
    }
  }
  return blocks;
}

}  // namespace cagtp::trace::detail
