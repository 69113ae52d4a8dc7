#pragma once

#include <set>
#include <vector>

#include "engine/profiler/index/occupancy.hpp"

namespace cagtp::trace {

/// The run's tracks of one category.
inline auto tracks_of(const RunIndex& run, Span::Category category) {
  const auto next = static_cast<Span::Category>(static_cast<int>(category) + 1);
  struct Tracks {
    std::map<TrackKey, Track>::const_iterator first, last;
    [[nodiscard]] auto begin() const { return first; }
    [[nodiscard]] auto end() const { return last; }
    [[nodiscard]] bool empty() const { return first == last; }
  };
  return Tracks{run.tracks().lower_bound({category}), run.tracks().lower_bound({next})};
}

bool has_blocks(const RunIndex& run);
std::set<std::uint8_t> devices_with_blocks(const RunIndex& run);

/// From the first kernel's start to the last one's end, counted from the run's origin.
std::optional<std::pair<Time, Time>> kernel_extent(const RunIndex& run);

/// The SMs of a run with blocks, between two times after its origin. If they are equal, each block
/// has a mark. Otherwise an SM has one, with the busy share of its fullest row.
struct BlockCells {
  static constexpr std::size_t most_kinds = 256;

  std::vector<Cell> cells;
  std::vector<std::uint32_t> names;  // Span::name, by Mark::kind
  double busy_sms = 0;
};

BlockCells block_cells(const RunIndex& run, Time from, Time to);

}  // namespace cagtp::trace
