#include "engine/profiler/record/round.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "engine/base/units.hpp"

namespace cagtp::trace::detail {

Table doing_table(const std::vector<Doing>& blocks, bool ended) {
  constexpr std::size_t most_rows = 1000;
  constexpr int most_groups = 4;
  Table table{.title = "What each block is doing",
              .columns = {"Kernel", "Block", "SM", "Doing", "For"}};
  if (blocks.empty()) {
    table.note = "No kernel with marks is running.";
    return table;
  }

  std::map<std::pair<std::string, std::string>, std::size_t> counts;
  for (const Doing& block : blocks) {
    ++counts[{block.kernel, block.what}];
  }
  std::vector<std::pair<std::size_t, const Doing*>> ranked;
  ranked.reserve(blocks.size());
  for (const Doing& block : blocks) {
    ranked.emplace_back(counts[{block.kernel, block.what}], &block);
  }
  std::ranges::sort(ranked, {}, [](const auto& entry) {
    return std::tie(entry.first, entry.second->kernel, entry.second->what, entry.second->block);
  });

  table.note = ended ? "When the program ended:" : "Now:";
  int groups = 0;
  for (std::size_t at = 0; at < ranked.size() && groups < most_groups; ++groups) {
    const auto& [count, block] = ranked[at];
    table.note += fmt::format(
        "{} {} of {}: {}", groups == 0 ? "" : ";",
        count == 1 ? fmt::format("block {}", block->block) : units::count(count) + " blocks",
        block->kernel, block->what);
    at += count;
  }
  table.note += counts.size() > most_groups ? "; and others." : ".";
  if (ranked.size() > most_rows) {
    table.note += fmt::format(" {} of {} blocks are listed.", units::count(most_rows),
                              units::count(ranked.size()));
    ranked.resize(most_rows);
  }
  for (const auto& [count, block] : ranked) {
    table.rows.push_back({block->kernel, std::to_string(block->block), std::to_string(block->sm),
                          block->what, units::duration(static_cast<double>(block->since) * 1e-9)});
  }
  return table;
}

}  // namespace cagtp::trace::detail
