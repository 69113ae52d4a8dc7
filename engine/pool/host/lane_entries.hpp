#pragma once

#include <cstdint>
#include <vector>

#include "engine/pool/host/lanes.hpp"
#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {

/// Lanes as their workers read them. Node 0 only hands out the lanes, and lane n begins at node
/// n + 1.
struct LaneEntries {
  std::vector<Node> nodes;              // without their kinds and descriptors
  std::vector<std::uint32_t> batch_of;  // by node
  std::uint32_t counters = 0;           // and cells, which follow the nodes
};

/// Empty if a task waits for more counters than an entry holds.
LaneEntries entries_of(const Lanes& lanes, const PlanData& plan);

}  // namespace cagtp::detail
