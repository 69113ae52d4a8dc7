#include "engine/pool/host/lanes.hpp"

#include <algorithm>
#include <utility>

#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {
namespace {

/// Each may need a counter and a cell.
constexpr std::size_t most_units = Stage::most_counters * 3 / 4;
/// Lanes to compare for each unit and dependency, on average, before the attempt is given up.
constexpr std::size_t patience_a_unit = 512;

constexpr std::uint32_t no_lane = UINT32_MAX;

bool suits_lanes(const PlanData& plan) {
  const auto is_plain = [](const Batch& batch) {
    return batch.type != nullptr && batch.count > 0 && batch.completion_queue == no_queue &&
           batch.priority == Priority::normal;
  };
  return (plan.rounds > 1 || !plan.dependencies.empty()) && plan.tasks > plan.batches.size() &&
         std::ranges::all_of(plan.batches, is_plain);
}

/// Fills in the units and what they wait for. False if a wide batch has tasks that are waited for,
/// or that wait, one by one.
bool list_units(Lanes& lanes, const PlanData& plan, const std::vector<bool>& reads_sums,
                std::uint32_t workers) {
  std::size_t total = 0;
  for (std::size_t b = 0; b < plan.batches.size() && total <= most_units; ++b) {
    const Batch& batch = plan.batches[b];
    const bool gathers = batch.sums_from != Batch::none && reads_sums[b] &&
                         plan.batches[batch.sums_from].count <= workers;
    lanes.groups.push_back({.first_unit = static_cast<std::uint32_t>(total),
                            .units = std::min(batch.count, workers),
                            .sums_from = gathers ? batch.sums_from : Batch::none});
    total += lanes.groups.back().units;
  }
  if (total > most_units) {
    return false;
  }

  std::vector<std::pair<std::uint32_t, Lanes::Source>> own;  // by the waiting unit
  const auto add = [&](Step earlier, Step later) {
    const auto is_wide = [&](Step step) {
      return step.task != Step::whole && plan.batches[step.batch].count > workers;
    };
    if (is_wide(earlier) || is_wide(later)) {
      return false;
    }
    earlier.task = plan.batches[earlier.batch].count == 1 ? 0 : earlier.task;
    later.task = plan.batches[later.batch].count == 1 ? 0 : later.task;
    if (Lanes::Group& group = lanes.groups[later.batch]; later.task == Step::whole) {
      group.sources.push_back(earlier);
    } else {
      own.emplace_back(group.first_unit + later.task, earlier);
    }
    return true;
  };
  for (const auto& [earlier, later] : plan.dependencies) {
    if (lanes.groups[later.batch].sums_from != earlier.batch && !add(earlier, later)) {
      return false;
    }
  }
  for (const auto& [earlier, later] : plan.beside_sums) {
    if (lanes.groups[later.batch].sums_from == earlier.batch && !add(earlier, later)) {
      return false;
    }
  }

  std::ranges::stable_sort(own, {}, [](const auto& entry) { return entry.first; });
  lanes.units.reserve(total);
  auto next = own.begin();
  for (std::uint32_t b = 0; b < lanes.groups.size(); ++b) {
    for (std::uint32_t token = 0; token < lanes.groups[b].units; ++token) {
      const std::size_t unit = lanes.units.size();
      lanes.units.push_back({b, token, no_lane, static_cast<std::uint32_t>(lanes.sources.size())});
      for (; next != own.end() && next->first == unit; ++next) {
        lanes.sources.push_back(next->second);
      }
    }
  }
  return true;
}

/// Covers the units with chains, greedily and in order. Vector clocks say what descends from what.
class ChainCover {
 public:
  /// A worker needs about a microsecond from one task to the next, longer than the news takes to
  /// reach another. With `rests`, a task therefore gets a lane that its latest sources are not on,
  /// while there are any.
  ChainCover(Lanes& lanes, const PlanData& plan, std::uint32_t workers, bool rests)
      : lanes_{lanes},
        plan_{plan},
        workers_{workers},
        rests_{rests},
        patience_{patience_a_unit *
                  (lanes.units.size() + plan.dependencies.size() + plan.beside_sums.size())},
        batches_(lanes.groups.size()),
        places_(lanes.units.size()) {
    for (const auto& [earlier, later] : plan.dependencies) {
      batches_[earlier.batch].last_use = std::max(batches_[earlier.batch].last_use, later.batch);
    }
  }

  bool run() {
    std::vector<std::vector<std::uint32_t>> last_used_by(batches_.size());
    for (std::uint32_t b = 0; b < batches_.size(); ++b) {
      if (!place_batch(b)) {
        return false;
      }
      last_used_by[std::max(batches_[b].last_use, b)].push_back(b);
      for (const std::uint32_t done : last_used_by[b]) {
        batches_[done] = {};
      }
    }
    lanes_.count = static_cast<std::uint32_t>(ends_.size());
    return true;
  }

 private:
  /// What comes before something: by lane, the number of its units, and the longest path.
  struct Clock {
    std::vector<std::uint32_t> units;
    std::uint32_t depth = 0;
  };

  struct BatchClocks {
    Clock before;
    std::vector<Clock> before_unit;  // empty for a unit with no sources of its own
    Clock after;
    std::uint32_t last_use = 0;
  };

  struct Place {
    std::uint32_t length;  // of its lane, with it
    std::uint32_t depth;
  };

  void merge(Clock& into, const Clock& from) {
    into.units.resize(std::max(into.units.size(), from.units.size()));
    std::transform(from.units.begin(), from.units.end(), into.units.begin(), into.units.begin(),
                   [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); });
    into.depth = std::max(into.depth, from.depth);
    spent_ += from.units.size();
  }

  void add_unit(Clock& into, std::uint32_t unit) const {
    const std::uint32_t lane = lanes_.units[unit].lane;
    into.units.resize(std::max<std::size_t>(into.units.size(), lane + 1));
    into.units[lane] = std::max(into.units[lane], places_[unit].length);
    into.depth = std::max(into.depth, places_[unit].depth);
  }

  void add_source(Clock& into, Lanes::Source source) {
    const BatchClocks& from = batches_[source.batch];
    if (source.task == Step::whole) {
      merge(into, from.after);
      return;
    }
    const Clock& own = from.before_unit[source.task];
    merge(into, own.depth > 0 ? own : from.before);
    add_unit(into, lanes_.groups[source.batch].first_unit + source.task);
  }

  [[nodiscard]] bool is_free(std::uint32_t lane, const Clock& before) const {
    return lane < before.units.size() && before.units[lane] == ends_[lane].length;
  }

  /// The first lane from `first` on that is free and whose latest unit is less deep than that.
  [[nodiscard]] std::uint32_t free_lane(std::uint32_t first, const Clock& before,
                                        std::uint32_t depth) {
    std::uint32_t lane = first;
    while (lane < ends_.size() && (!is_free(lane, before) || ends_[lane].depth >= depth)) {
      ++lane;
    }
    spent_ += lane - first;
    return lane;
  }

  /// Where the searches for a batch's next unit begin, if it has no sources of its own.
  struct Cursors {
    std::uint32_t rested = 0;
    std::uint32_t any = 0;
  };

  /// `workers_` if there is none. The lane of the task's own index is likely to have its data.
  std::uint32_t choose_lane(const Lanes::Unit& unit, const Clock& before, Cursors& cursors) {
    const bool own_is_free = is_free(unit.token, before);
    if (own_is_free && (plan_.batches[unit.batch].keeps || !rests_)) {
      return unit.token;
    }
    if (rests_) {
      cursors.rested = free_lane(cursors.rested, before, before.depth);
      if (cursors.rested < workers_) {
        return cursors.rested;
      }
    }
    return own_is_free ? unit.token : cursors.any = free_lane(cursors.any, before, UINT32_MAX);
  }

  bool place_batch(std::uint32_t b) {
    const Lanes::Group& group = lanes_.groups[b];
    BatchClocks& clocks = batches_[b];
    for (const Lanes::Source source : group.sources) {
      add_source(clocks.before, source);
    }
    if (group.sums_from != Batch::none) {
      add_source(clocks.before, {group.sums_from});
    }
    merge(clocks.after, clocks.before);
    clocks.before_unit.resize(group.units);
    Cursors cursors;
    for (std::uint32_t token = 0; token < group.units; ++token) {
      const std::uint32_t unit = group.first_unit + token;
      Clock& own = clocks.before_unit[token];
      if (!lanes_.own_sources(unit).empty()) {
        merge(own, clocks.before);
        for (const Lanes::Source source : lanes_.own_sources(unit)) {
          add_source(own, source);
        }
        merge(clocks.after, own);
      }
      const Clock& before = own.depth > 0 ? own : clocks.before;
      Cursors afresh;
      const std::uint32_t lane =
          choose_lane(lanes_.units[unit], before, own.depth > 0 ? afresh : cursors);
      if (lane == workers_ || spent_ > patience_) {
        return false;
      }
      ends_.resize(std::max<std::size_t>(ends_.size(), lane + 1));
      lanes_.units[unit].lane = lane;
      places_[unit] = ends_[lane] = {ends_[lane].length + 1, before.depth + 1};
      add_unit(clocks.after, unit);
    }
    spent_ += ends_.size();
    return true;
  }

  Lanes& lanes_;
  const PlanData& plan_;
  std::uint32_t workers_;
  bool rests_;
  std::size_t patience_;
  std::size_t spent_ = 0;
  std::vector<BatchClocks> batches_;
  std::vector<Place> places_;  // by unit
  std::vector<Place> ends_;    // by lane, of its latest unit
};

}  // namespace

std::optional<Lanes> lay_out_lanes(const PlanData& plan, const std::vector<bool>& reads_sums,
                                   std::uint32_t workers) {
  Lanes lanes;
  if (!suits_lanes(plan) || !list_units(lanes, plan, reads_sums, workers)) {
    return std::nullopt;
  }
  // Resting takes lanes that a later, wider part of the plan may then lack.
  const bool covered =
      ChainCover{lanes, plan, workers, true}.run() || ChainCover{lanes, plan, workers, false}.run();
  return covered && lanes.count > 1 ? std::optional{std::move(lanes)} : std::nullopt;
}

}  // namespace cagtp::detail
