#include "engine/runtime/graph.hpp"

#include <utility>

namespace cagtp::detail {
namespace {

/// Where a batch's nodes are.
struct Layout {
  bool split = false;    // into one node per task
  bool entered = false;  // something comes before the whole batch
  bool left = false;     // something comes after the whole batch
  std::uint32_t entry = 0;
  std::uint32_t first = 0;
  std::uint32_t exit = 0;
};

bool is_whole(const PlanData& plan, Step step) {
  return step.task == Step::whole || plan.batches[step.batch].count == 1;
}

}  // namespace

Graph::Graph(const PlanData& plan) {
  std::vector<Layout> layouts(plan.batches.size());
  for (const auto& [earlier, later] : plan.dependencies) {
    auto& from = layouts[earlier.batch];
    auto& to = layouts[later.batch];
    (is_whole(plan, earlier) ? from.left : from.split) = true;
    (is_whole(plan, later) ? to.entered : to.split) = true;
  }

  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
  edges.reserve(plan.dependencies.size() + 2);
  nodes_.reserve(plan.batches.size() + 2);
  const auto add_node = [&](Node node) {
    nodes_.push_back(node);
    return last();
  };
  const auto add_edge = [&](std::uint32_t from, std::uint32_t to) {
    edges.emplace_back(from, to);
    ++nodes_[from].edges;
    ++nodes_[to].waits;
  };

  add_node({});
  for (std::uint32_t b = 0; b < layouts.size(); ++b) {
    auto& layout = layouts[b];
    const Batch& batch = plan.batches[b];
    if (!layout.split) {
      const bool empty = batch.type != nullptr && batch.count == 0;
      layout.entry = layout.exit =
          add_node({.batch = empty ? gate : b, .count = batch.count, .position = batch.position});
      continue;
    }
    if (layout.entered) {
      layout.entry = add_node({.position = batch.position});
    }
    layout.first = last() + 1;
    for (std::uint32_t i = 0; i < batch.count; ++i) {
      add_node({.batch = b, .first_index = i, .count = 1, .position = batch.position + i});
      if (layout.entered) {
        add_edge(layout.entry, last());
      }
    }
    if (layout.left) {
      layout.exit = add_node({.position = batch.position + batch.count});
      for (std::uint32_t task = layout.first; task < layout.exit; ++task) {
        add_edge(task, layout.exit);
      }
    }
  }

  for (const auto& [earlier, later] : plan.dependencies) {
    const auto& from = layouts[earlier.batch];
    const auto& to = layouts[later.batch];
    add_edge(is_whole(plan, earlier) ? from.exit : from.first + earlier.task,
             is_whole(plan, later) ? to.entry : to.first + later.task);
  }

  std::vector<std::uint32_t> sinks;
  for (std::uint32_t node = 1; node <= last(); ++node) {
    if (nodes_[node].waits == 0) {
      add_edge(0, node);
    }
    if (nodes_[node].edges == 0) {
      sinks.push_back(node);
    }
  }
  if (sinks.size() != 1) {
    add_node({.position = plan.tasks});
    for (const auto sink : sinks.empty() ? std::vector<std::uint32_t>{0} : sinks) {
      add_edge(sink, last());
    }
  }

  std::uint32_t total = 0;
  for (auto& node : nodes_) {
    node.first_edge = total;
    total += std::exchange(node.edges, 0);
  }
  targets_.resize(total);
  for (const auto& [from, to] : edges) {
    targets_[nodes_[from].first_edge + nodes_[from].edges++] = to;
  }
  nodes_.back().first_edge = nodes_.front().first_edge;
  nodes_.back().edges = nodes_.front().edges;
}

}  // namespace cagtp::detail
