#include "engine/profiler/index/tile_index.hpp"

#include <algorithm>

namespace cagtp::trace {
namespace {

/// Tasks that write one tile seldom overlap, so one that is running is among the next few to end.
constexpr std::size_t most_overlapping = 8;

}  // namespace

TileIndex::TileIndex(const Tiles& tiles)
    : tiles_(std::make_shared<const Tiles>(tiles)),
      entries_(std::size_t{tiles.rows} * tiles.columns),
      records_((size() * sizeof(Entry) + tiles.tile_of.size() * sizeof(std::uint32_t)) /
               sizeof(TaskRecord)) {
  for (const std::uint32_t tile : tiles.tile_of) {
    if (tile < size()) {
      ++entries_[tile].tasks;
    }
  }
  for (const std::uint32_t tile : tiles.finished) {
    if (tile < size()) {
      entries_[tile].earlier = 1;
    }
  }
}

void TileIndex::add(const TaskRecord& task) {
  const std::optional<std::uint32_t> tile = tile_of(task);
  if (!tile) {
    return;
  }
  Entry& entry = entries_[*tile];
  if (entry.list == 0) {
    entry.list = static_cast<std::uint32_t>(lists_.size());
    lists_.emplace_back();
  }
  std::vector<TaskRecord>& list = lists_[entry.list];
  list.insert(std::ranges::upper_bound(list, task.ended, {}, &TaskRecord::ended), task);
  ++records_;
}

std::optional<std::uint32_t> TileIndex::tile_of(const TaskRecord& task) const {
  if (task.id >= tiles_->tile_of.size() || tiles_->tile_of[task.id] >= size()) {
    return std::nullopt;
  }
  return tiles_->tile_of[task.id];
}

std::span<const TaskRecord> TileIndex::tasks_of(std::uint32_t tile) const {
  return lists_[tile < size() ? entries_[tile].list : 0];
}

TileState TileIndex::state_at(std::uint32_t tile, Time time) const {
  using Phase = TileState::Phase;
  const Entry entry = tile < size() ? entries_[tile] : Entry{};
  const std::span<const TaskRecord> all = tasks_of(tile);
  const auto ended = static_cast<std::uint32_t>(
      std::ranges::upper_bound(all, time, {}, &TaskRecord::ended) - all.begin());
  // A task in a repeated part of a plan ends many times under one id.
  const auto tasks = std::max<std::uint32_t>(entry.tasks, static_cast<std::uint32_t>(all.size()));
  for (const TaskRecord& task :
       all.subspan(ended, std::min(all.size() - ended, most_overlapping))) {
    if (task.started <= time) {
      return {Phase::running, task.kind, ended, tasks};
    }
  }
  if (ended > 0) {
    return {ended == tasks ? Phase::done : Phase::partial, all[ended - 1].kind, ended, tasks};
  }
  return {entry.earlier != 0 ? Phase::earlier
          : tasks > 0        ? Phase::waiting
                             : Phase::unused,
          0, 0, tasks};
}

}  // namespace cagtp::trace
