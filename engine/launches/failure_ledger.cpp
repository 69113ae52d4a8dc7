#include "engine/launches/failure_ledger.hpp"

#include <algorithm>
#include <map>

namespace cagtp::detail {
namespace {

using NodeEdge = FailureMarks::Edge;

std::vector<NodeEdge> edges_of(const PlanData& plan) {
  const auto batches = static_cast<std::uint32_t>(plan.batches.size());
  const auto node_of = [&](Step step) {
    return step.task == Step::whole ? step.batch
                                    : batches + plan.batches[step.batch].position + step.task;
  };
  const auto is_empty = [&](std::uint32_t node) {
    return node < batches && plan.batches[node].count == 0;
  };
  std::vector<NodeEdge> declared;
  declared.reserve(plan.dependencies.size());
  for (const auto& [earlier, later] : plan.dependencies) {
    declared.push_back({node_of(later), node_of(earlier)});
  }
  // A batch then comes after the batches that it waits for.
  std::ranges::sort(declared, {}, &NodeEdge::later);

  std::vector<NodeEdge> edges;
  edges.reserve(declared.size());
  std::map<std::uint32_t, std::vector<std::uint32_t>> behind_empty;
  std::vector<std::uint32_t> earlier;
  for (auto edge = declared.begin(); edge != declared.end();) {
    const std::uint32_t later = edge->later;
    for (earlier.clear(); edge != declared.end() && edge->later == later; ++edge) {
      if (is_empty(edge->earlier)) {
        std::ranges::copy(behind_empty[edge->earlier], std::back_inserter(earlier));
      } else {
        earlier.push_back(edge->earlier);
      }
    }
    std::ranges::sort(earlier);
    earlier.erase(std::unique(earlier.begin(), earlier.end()), earlier.end());
    for (const std::uint32_t node : earlier) {
      edges.push_back({later, node});
    }
    if (is_empty(later)) {
      behind_empty[later] = earlier;
    }
  }
  return edges;
}

}  // namespace

FailureLedger::FailureLedger(const PlanData& plan) {
  const std::vector<NodeEdge> edges = plan.rounds > 1 ? std::vector<NodeEdge>{} : edges_of(plan);
  const auto batches = static_cast<std::uint32_t>(plan.batches.size());
  const std::size_t nodes = std::size_t{batches} + plan.tasks;
  words_.resize((sizeof(FailureMarks) + sizeof(NodeEdge) * edges.size() + nodes) / 4 + batches + 1);
  FailureMarks& own = marks();
  own = {.repeats = plan.rounds > 1 ? 1U : 0U,
         .batches = batches,
         .edge_count = static_cast<std::uint32_t>(edges.size())};
  std::ranges::copy(edges, own.edges());
  std::ranges::transform(plan.batches, own.first_nodes(),
                         [&](const Batch& batch) { return batches + batch.position; });
}

}  // namespace cagtp::detail
