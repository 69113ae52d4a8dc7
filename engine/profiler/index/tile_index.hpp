#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// A tile at one instant.
struct TileState {
  enum class Phase : std::uint8_t {
    unused,   // no task of the run writes it
    earlier,  // an earlier step completed it
    waiting,
    running,
    partial,  // some of its tasks have ended
    done,
  };
  Phase phase = Phase::unused;
  std::uint8_t kind = 0;  // of the running task, or else of the last that ended
  std::uint32_t ended = 0;
  std::uint32_t tasks = 0;
};

/// A run's tasks by the tile that they write.
class TileIndex {
 public:
  explicit TileIndex(const Tiles& tiles);

  /// Tasks may come in any order. One that writes no tile is ignored.
  void add(const TaskRecord& task);

  [[nodiscard]] const Tiles& tiles() const { return *tiles_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::optional<std::uint32_t> tile_of(const TaskRecord& task) const;
  /// The recorded tasks, in the order in which they ended. None for a tile outside the map.
  [[nodiscard]] std::span<const TaskRecord> tasks_of(std::uint32_t tile) const;
  /// Costs the logarithm of the tile's tasks.
  [[nodiscard]] TileState state_at(std::uint32_t tile, Time time) const;
  /// Its memory, counted in task records.
  [[nodiscard]] std::uint64_t records() const { return records_; }

 private:
  struct Entry {
    std::uint32_t tasks : 31 = 0;  // that are to write the tile
    std::uint32_t earlier : 1 = 0;
    std::uint32_t list = 0;
  };

  std::shared_ptr<const Tiles> tiles_;
  std::vector<Entry> entries_;
  std::vector<std::vector<TaskRecord>> lists_{1};  // the first stays empty
  std::uint64_t records_ = 0;
};

}  // namespace cagtp::trace
