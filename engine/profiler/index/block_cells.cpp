#include "engine/profiler/index/block_cells.hpp"

#include <algorithm>
#include <map>

namespace cagtp::trace {
namespace {

/// A block that stands for the row in that time, or null.
const Span* main_block(const Lane<Span>& row, Time from, Time to) {
  const Span* block = nullptr;
  double most = -1;
  row.sample({from, to, 8}, [&](const Slice& slice) {
    block = slice.busy > most ? &row.items()[slice.item] : block;
    most = std::max(most, slice.busy);
  });
  return block;
}

}  // namespace

bool has_blocks(const RunIndex& run) { return !tracks_of(run, Span::Category::block).empty(); }

std::set<std::uint8_t> devices_with_blocks(const RunIndex& run) {
  std::set<std::uint8_t> devices;
  for (const auto& [key, rows] : tracks_of(run, Span::Category::block)) {
    devices.insert(key.device);
  }
  return devices;
}

std::optional<std::pair<Time, Time>> kernel_extent(const RunIndex& run) {
  std::optional<std::pair<Time, Time>> extent;
  for (const auto& [key, rows] : tracks_of(run, Span::Category::kernel)) {
    for (const Lane<Span>& row : rows) {
      if (!row.items().empty()) {
        const std::pair own{row.items().front().started - run.origin(),
                            row.items().back().ended - run.origin()};
        const auto [from, to] = extent.value_or(own);
        extent = {std::min(from, own.first), std::max(to, own.second)};
      }
    }
  }
  return extent;
}

BlockCells block_cells(const RunIndex& run, Time from, Time to) {
  constexpr std::size_t most_places = 32;
  const Time begin = run.origin() + from;
  const Time end = run.origin() + std::max(to, from + 1);
  std::map<std::pair<std::uint8_t, std::uint32_t>, std::vector<const Lane<Span>*>> sms;
  for (const auto& [key, rows] : tracks_of(run, Span::Category::block)) {
    for (const Lane<Span>& row : rows) {
      sms[{key.device, key.lane}].push_back(&row);
    }
  }

  BlockCells result;
  const auto kind_of = [&](std::uint32_t name) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(result.names, name) - result.names.begin());
    if (place == result.names.size() && place < BlockCells::most_kinds) {
      result.names.push_back(name);
    }
    return static_cast<std::uint8_t>(place);
  };
  for (const Unit& unit : run.units()) {
    const auto used = sms.lower_bound({unit.device, 0});
    if (used == sms.end() || used->first.first != unit.device) {
      continue;
    }
    Cell& cell = result.cells.emplace_back(Cell{unit.device, unit.sm});
    const auto rows = unit.sm ? sms.find({unit.device, *unit.sm}) : sms.end();
    double most = 0;
    for (std::size_t at = 0; rows != sms.end() && at < rows->second.size(); ++at) {
      const Lane<Span>& row = *rows->second[at];
      const double share =
          static_cast<double>(row.busy_within(begin, end)) / static_cast<double>(end - begin);
      const bool shown = from == to ? share > 0 && cell.marks.size() < most_places : share > most;
      if (const Span* block = shown ? main_block(row, begin, end) : nullptr) {
        cell.marks.resize(from == to ? cell.marks.size() : 0);
        cell.marks.push_back({Mark::State::running, kind_of(block->name), share});
        most = std::max(most, share);
      }
    }
    cell.marks.resize(std::max<std::size_t>(cell.marks.size(), 1));
    cell.busy_workers = most * static_cast<double>(cell.marks.size());
    result.busy_sms += most;
  }
  return result;
}

}  // namespace cagtp::trace
