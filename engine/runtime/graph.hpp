#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/runtime/plan_data.hpp"

namespace cagtp::detail {

/// A plan as nodes that wait for each other. A node is a whole batch or host step, one task of a
/// batch whose tasks have dependencies of their own, or a gate, which only joins and forks.
///
/// Node 0 is a gate before all others, and the last node comes after all others. Edges lead to
/// later nodes, except the last node's: they are node 0's again, and begin the next round.
class Graph {
 public:
  static constexpr std::uint32_t gate = UINT32_MAX;

  struct Node {
    std::uint32_t batch = gate;
    std::uint32_t first_index = 0;  // in the batch
    std::uint32_t count = 0;        // 0 for a gate or a host step
    std::uint32_t position = 0;     // tasks in earlier nodes
    std::uint32_t waits = 0;        // edges that arrive in one round
    std::uint32_t first_edge = 0;
    std::uint32_t edges = 0;
  };

  explicit Graph(const PlanData& plan);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] std::uint32_t last() const { return static_cast<std::uint32_t>(nodes_.size() - 1); }
  [[nodiscard]] std::span<const std::uint32_t> successors(std::uint32_t node) const {
    return {targets_.data() + nodes_[node].first_edge, nodes_[node].edges};
  }

 private:
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> targets_;
};

}  // namespace cagtp::detail
