#include "engine/pool/host/lane_entries.hpp"

#include <algorithm>
#include <utility>

namespace cagtp::detail {
namespace {

class EntryWriter {
 public:
  EntryWriter(const Lanes& lanes, const PlanData& plan)
      : lanes_{lanes},
        plan_{plan},
        node_of_(lanes.units.size()),
        batch_counters_(lanes.groups.size()),
        first_cells_(lanes.groups.size()) {
    made_.nodes.resize(lanes.units.size() + 1);
    made_.batch_of.resize(made_.nodes.size());
    made_.counters = lanes.count + 1;
  }

  LaneEntries write() {
    Node& opener = made_.nodes[0];
    opener.tokens = 1;
    opener.edge_count = 1;
    opener.edges[0] = {.node = 1, .waits = 0, .tokens = static_cast<std::uint16_t>(lanes_.count)};
    link_lanes();
    for (std::uint32_t unit = 0; unit < lanes_.units.size(); ++unit) {
      if (!add_waits(unit)) {
        return {};
      }
    }
    add_signals();
    add_keeping();
    mark_plain();
    return std::move(made_);
  }

 private:
  Node& node(std::uint32_t unit) { return made_.nodes[node_of_[unit]]; }

  void link_lanes() {
    std::vector<std::uint32_t> latest(lanes_.count);
    std::uint32_t next_node = lanes_.count + 1;
    for (std::uint32_t number = 0; number < lanes_.units.size(); ++number) {
      const Lanes::Unit& unit = lanes_.units[number];
      const Batch& batch = plan_.batches[unit.batch];
      const bool first = latest[unit.lane] == 0;
      node_of_[number] = first ? unit.lane + 1 : next_node++;
      made_.batch_of[node_of_[number]] = unit.batch;
      Node& own = node(number);
      own.count = batch.count;
      own.first_index = unit.token;
      own.position = batch.position + unit.token;
      own.tokens = static_cast<std::uint16_t>(lanes_.groups[unit.batch].units);
      own.flags = Node::staged;
      own.stage = {.next = unit.lane + 1,
                   .tasks_a_round = plan_.tasks,
                   .lane = static_cast<std::uint16_t>(unit.lane),
                   .lanes = static_cast<std::uint16_t>(lanes_.count)};
      if (first) {
        own.stage.flags = Stage::first;
      } else {
        made_.nodes[latest[unit.lane]].stage.next = node_of_[number];
      }
      latest[unit.lane] = node_of_[number];
    }
    for (const std::uint32_t last : latest) {
      made_.nodes[last].stage.flags |= Stage::last;
    }
  }

  /// Makes the counter, or the first of several cells, if it is still 0.
  std::uint32_t in_use(std::uint32_t& number, std::uint32_t count = 1) {
    if (number == 0) {
      number = made_.counters;
      made_.counters += count;
    }
    return number;
  }

  bool add_waits(std::uint32_t unit) {
    const Lanes::Group& group = lanes_.groups[lanes_.units[unit].batch];
    if (group.sums_from != Batch::none) {
      const std::uint32_t parts = lanes_.groups[group.sums_from].units;
      node(unit).stage.first_contribution = in_use(first_cells_[group.sums_from], parts);
      node(unit).stage.contributions = static_cast<std::uint16_t>(parts);
    }
    const auto add = [&](Lanes::Source source) { return add_wait(node(unit), source); };
    return std::ranges::all_of(group.sources, add) &&
           std::ranges::all_of(lanes_.own_sources(unit), add);
  }

  bool add_wait(Node& waiting, Lanes::Source source) {
    const Lanes::Group& from = lanes_.groups[source.batch];
    const bool whole = source.task == Step::whole;
    if (!whole && lanes_.unit(source).lane == waiting.stage.lane) {
      return true;
    }
    const std::uint32_t counter =
        in_use(whole ? batch_counters_[source.batch]
                     : node(from.first_unit + source.task).stage.own_counter);
    const std::span known{waiting.stage.waits, waiting.edge_count};
    if (std::ranges::any_of(known, [&](Stage::Wait wait) { return wait.counter() == counter; })) {
      return true;
    }
    if (known.size() == Stage::most_waits || counter >= Stage::most_counters) {
      return false;
    }
    waiting.stage.waits[waiting.edge_count++] = Stage::Wait::of(counter, whole ? from.units : 1);
    return true;
  }

  void add_signals() {
    for (std::uint32_t number = 0; number < lanes_.units.size(); ++number) {
      const Lanes::Unit& unit = lanes_.units[number];
      Node& own = node(number);
      std::uint32_t& counter = batch_counters_[unit.batch];
      own.stage.batch_counter = own.tokens < own.count ? in_use(counter) : counter;  // for claims
      if (first_cells_[unit.batch] != 0) {
        own.stage.own_contribution = first_cells_[unit.batch] + unit.token;
      }
    }
  }

  /// A copy stays right only if the tasks of one index, which alone may write it, share a lane.
  void add_keeping() {
    const auto keeps = [&](const Lanes::Unit& unit) { return plan_.batches[unit.batch].keeps; };
    if (std::ranges::any_of(lanes_.units, [&](const Lanes::Unit& unit) {
          return keeps(unit) && (unit.lane != unit.token ||
                                 lanes_.groups[unit.batch].units < plan_.batches[unit.batch].count);
        })) {
      return;
    }
    std::vector<std::uint32_t> writers{0};  // in the batches before each
    for (const Batch& batch : plan_.batches) {
      writers.push_back(writers.back() + (batch.overwrites_kept ? 1 : 0));
    }
    // Two rounds, so that each lane's first unit is judged against its last.
    std::vector<std::uint32_t> writers_seen(lanes_.count);
    for (std::uint32_t round = 0; round < 2; ++round) {
      for (std::uint32_t number = 0; number < lanes_.units.size(); ++number) {
        if (const Lanes::Unit& unit = lanes_.units[number]; keeps(unit)) {
          const std::uint32_t seen = round * writers.back() + writers[unit.batch];
          const bool forgets = std::exchange(writers_seen[unit.lane], seen) != seen;
          node(number).stage.flags |= Stage::keeps | (forgets ? Stage::forgets : 0);
        }
      }
    }
  }

  void mark_plain() {
    for (Node& own : std::span{made_.nodes}.subspan(1)) {
      if (own.tokens == own.count &&
          (made_.nodes[own.stage.next].stage.flags & Stage::forgets) == 0) {
        own.stage.flags |= Stage::plain;
      }
    }
  }

  const Lanes& lanes_;
  const PlanData& plan_;
  LaneEntries made_;
  std::vector<std::uint32_t> node_of_;  // by unit
  std::vector<std::uint32_t> batch_counters_;
  std::vector<std::uint32_t> first_cells_;
};

}  // namespace

LaneEntries entries_of(const Lanes& lanes, const PlanData& plan) {
  return EntryWriter{lanes, plan}.write();
}

}  // namespace cagtp::detail
