#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/runtime/plan_data.hpp"

namespace cagtp::detail {

/// A plan's tasks, laid out in lanes. A *unit* is one task, or in a batch that is wider than the
/// pool, one worker's share.
struct Lanes {
  /// One unit of a batch, or with Step::whole all of them.
  using Source = Step;

  struct Unit {
    std::uint32_t batch;
    std::uint32_t token;  // its place among the batch's units
    std::uint32_t lane;
    std::uint32_t first_source;  // of those that it waits for beyond its batch's
  };

  struct Group {
    std::uint32_t first_unit;
    std::uint32_t units;
    std::vector<Source> sources;            // that all its units wait for
    std::uint32_t sums_from = Batch::none;  // whose contributions alone they wait for
  };

  std::vector<Group> groups;  // by batch
  std::vector<Unit> units;    // in an order in which they can run
  std::vector<Source> sources;
  std::uint32_t count = 0;

  [[nodiscard]] const Unit& unit(Source source) const {
    return units[groups[source.batch].first_unit + source.task];
  }
  [[nodiscard]] std::span<const Source> own_sources(std::uint32_t unit) const {
    const std::size_t end = unit + 1 < units.size() ? units[unit + 1].first_source : sources.size();
    return {sources.data() + units[unit].first_source, sources.data() + end};
  }
};

/// Gives each unit a lane whose earlier units it descends from, so that no task ever waits for its
/// worker. Nothing if that takes more lanes than there are workers, or would gain nothing.
/// `reads_sums` is by batch.
std::optional<Lanes> lay_out_lanes(const PlanData& plan, const std::vector<bool>& reads_sums,
                                   std::uint32_t workers);

}  // namespace cagtp::detail
