#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/algorithms/clustering/points.hpp"
#include "engine/experiments/spectral/host_work.hpp"
#include "engine/runtime/executor.hpp"
#include "kernels/learn/neighbours.hpp"

namespace cagtp::clustering {

using kernels::neighbours::Neighbour;

/// For each point the same number of others, nearest first.
struct Lists {
  std::size_t length = 0;
  std::vector<Neighbour> all;

  [[nodiscard]] std::size_t count() const { return all.size() / length; }
  [[nodiscard]] std::span<const Neighbour> of(std::size_t point) const {
    return std::span{all}.subspan(point * length, length);
  }
  bool operator==(const Lists&) const = default;
};

/// Who picks the nearest out of a tile of distances.
enum class Selection : std::uint8_t { fused, cpu };

/// Finds the exact nearest neighbours of every point, in memory that is linear in their number.
class Search {
 public:
  /// `points` outlives this, and has more than `length` of them. With `Selection::cpu`, `mergers`
  /// threads share the rows of each tile; 0 leaves their number to the device and the host.
  Search(const Device& device, const Points& points, std::size_t length, Selection selection,
         std::uint32_t mergers = 0);

  void reset(Executor& executor);
  /// Runs the next piece. False after the last.
  bool advance(Executor& executor, HostWork& host);

  /// The share of all pairs that has been seen.
  [[nodiscard]] double progress() const;
  [[nodiscard]] std::uint64_t tasks() const;
  /// After the last piece.
  [[nodiscard]] Lists lists() const;

 private:
  /// A batch of tiles with its own memory and completion queue.
  struct Wave {
    Buffer<std::uint64_t> first;
    Buffer<float> bounds;
    kernels::neighbours::Tile task{};
    Plan plan;
  };

  void merge_waves(Executor& executor, HostWork& host, std::uint64_t end);
  void merge_wave(Executor& executor, HostWork& host, int queue);
  void merge(const kernels::neighbours::Tile& tile, std::uint32_t index, std::uint32_t merger);

  const Points& points_;
  Selection selection_;
  std::uint32_t mergers_;
  Buffer<float> values_;
  Buffer<float> frame_;
  Buffer<std::uint32_t> sketch_;
  Buffer<float> offsets_;
  Buffer<Neighbour> selected_;  // by fused tasks
  Lists merged_;                // by the CPU
  Plan opening_;                // the sketch, and the fused tasks
  std::array<Wave, 2> waves_;   // the device fills one while the CPU merges the other
  std::uint32_t wave_tiles_ = 0;
  std::uint64_t wave_count_ = 0;
  std::uint64_t waves_done_ = 0;
};

}  // namespace cagtp::clustering
