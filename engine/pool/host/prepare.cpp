#include "engine/pool/host/prepare.hpp"

#include <algorithm>
#include <cstring>

#include "engine/pool/host/lane_entries.hpp"

namespace cagtp::detail {
namespace {

static_assert(Descriptors::padding >= inline_bytes);

/// Whether the device queue finds this batch's descriptors outside its nodes.
bool is_remote(const Batch& batch, std::uint32_t tasks_of_node) {
  return batch.type->bytes > inline_bytes || (batch.stride != 0 && tasks_of_node > 1);
}

Edge edge_to(std::uint32_t target, const PreparedPlan& prepared, const Routes& routes) {
  const Graph::Node& node = prepared.graph.nodes()[target];
  const bool closes =
      target == prepared.graph.last() && node.batch == Graph::gate && node.waits > 1;
  Edge edge{.node = target, .waits = node.waits, .tokens = 1, .closes = closes};
  std::uint32_t homes = routes.workers();
  if (node.count > 0) {
    const Work& work = prepared.works[node.batch];
    const auto workers = routes.eligible(work.kind, work.affinity);
    homes = static_cast<std::uint32_t>(workers.size());
    edge.priority = static_cast<std::uint8_t>(work.priority);
    edge.tokens = static_cast<std::uint16_t>(std::min(node.count, homes));
    edge.first_home = static_cast<std::uint16_t>(workers.front());
  }
  edge.homes = static_cast<std::uint16_t>(homes);
  edge.turn = static_cast<std::uint16_t>(node.position % homes);
  return edge;
}

void describe_tasks(Node& node, const Batch& batch, const Work& work, const PlanData& plan,
                    const PreparedPlan& prepared) {
  node.kind = work.kind;
  if (batch.even) {
    node.flags |= Node::even;
  }
  if (batch.completion_queue != no_queue) {
    node.flags |= Node::notifies;
  }
  const bool is_one_task = (node.flags & Node::staged) != 0 && node.count == node.tokens;
  if (is_remote(batch, is_one_task ? 1 : node.count)) {
    node.flags |= Node::remote;
    node.payload.remote = {prepared.descriptors.as() + batch.offset, batch.stride, work.bytes};
  } else {
    std::memcpy(&node.payload,
                &plan.descriptors[batch.offset + std::size_t{batch.stride} * node.first_index],
                work.bytes);
  }
}

/// Empty where the plan does not run in lanes.
LaneEntries lane_entries(const PlanData& plan, const PreparedPlan& prepared, const Routes& routes) {
  if (!routes.has_lanes()) {
    return {};
  }
  const auto lanes = lay_out_lanes(plan, prepared.reads_sums, routes.workers());
  LaneEntries entries = lanes ? entries_of(*lanes, plan) : LaneEntries{};
  for (std::size_t n = 1; n < entries.nodes.size(); ++n) {
    const std::uint32_t b = entries.batch_of[n];
    describe_tasks(entries.nodes[n], plan.batches[b], prepared.works[b], plan, prepared);
  }
  for (Node& node : entries.nodes) {
    if ((node.flags & Node::remote) != 0) {
      const Node& next = entries.nodes[node.stage.next];
      Remote remote = (next.flags & Node::remote) != 0 ? next.payload.remote : Remote{};
      remote.first += std::size_t{remote.stride} * next.first_index;
      node.payload.entry = {node.payload.remote, remote};
    }
  }
  return entries;
}

PlanImage build_image(const PlanData& plan, const PreparedPlan& prepared, const Routes& routes,
                      Memory& memory) {
  const Graph& graph = prepared.graph;
  const std::size_t count = graph.nodes().size();
  std::size_t more_edges = 0;
  for (const auto& node : graph.nodes()) {
    more_edges += node.edges - std::min(node.edges, Node::inline_edges);
  }
  const std::size_t edges_at = count * (sizeof(Node) + sizeof(NodeCounters));
  // Built in whole Nodes for their alignment; what follows the nodes is zeros until written.
  std::vector<Node> image((edges_at + more_edges * sizeof(Edge) + sizeof(Node) - 1) / sizeof(Node));
  auto* bytes = reinterpret_cast<std::byte*>(image.data());

  std::size_t next_edge = edges_at / sizeof(Edge);
  for (std::uint32_t n = 0; n < count; ++n) {
    const Graph::Node& from = graph.nodes()[n];
    Node& node = image[n];
    node.count = from.count;
    node.first_index = from.first_index;
    node.position = from.position;
    node.edge_count = from.edges;
    node.more_edges = static_cast<std::uint32_t>(next_edge);
    node.tokens = edge_to(n, prepared, routes).tokens;
    node.flags = n == graph.last() ? Node::last : 0;
    if (from.count > 0) {
      describe_tasks(node, plan.batches[from.batch], prepared.works[from.batch], plan, prepared);
    } else if (from.batch != Graph::gate) {
      node.flags |= Node::host_step;
    }
    std::uint32_t e = 0;
    for (const std::uint32_t target : graph.successors(n)) {
      const Edge edge = edge_to(target, prepared, routes);
      if (e < Node::inline_edges) {
        node.edges[e++] = edge;
      } else {
        std::memcpy(bytes + sizeof edge * next_edge++, &edge, sizeof edge);
      }
    }
    if (node.count == 1 && node.edge_count == 1 && n != graph.last() && node.edges[0].waits == 1 &&
        node.edges[0].tokens == 1 && routes.policy() == Policy::least_loaded) {
      node.flags |= Node::chained;
    }
  }
  const auto is_plain = [](const Node& node) {
    return node.count == 1 && (node.flags & (Node::remote | Node::notifies)) == 0;
  };
  for (Node& node : std::span{image}.first(count)) {
    if ((node.flags & Node::chained) != 0 && is_plain(node) &&
        is_plain(image[node.edges[0].node])) {
      node.flags |= Node::linked;
    }
  }
  LaneEntries lanes = lane_entries(plan, prepared, routes);
  const auto first_entry = static_cast<std::uint32_t>(image.size());
  image.insert(image.end(), lanes.nodes.begin(), lanes.nodes.end());
  image.resize(image.size() + lanes.counters * sizeof(NodeCounters) / sizeof(Node) +
               Node::read_ahead);
  return {.memory = Allocation::copy_of(memory, image.data(), image.size() * sizeof(Node)),
          .lanes = {.first_node = first_entry, .batch_of = std::move(lanes.batch_of)}};
}

}  // namespace

std::shared_ptr<PreparedPlan> prepare_plan(const PlanData& plan, const TaskSet& tasks,
                                           const Routes& routes, Memory& memory,
                                           bool for_device_queue) {
  auto prepared = std::make_shared<PreparedPlan>(plan);
  if (std::ranges::any_of(plan.batches, [&](const Batch& batch) {
        return batch.type != nullptr && is_remote(batch, for_device_queue ? batch.count : 1);
      })) {
    prepared->descriptors = Allocation{memory, plan.descriptors.size()};
  }
  prepared->reads_sums.resize(plan.batches.size());
  prepared->works.resize(plan.batches.size());
  for (std::uint32_t b = 0; b < plan.batches.size(); ++b) {
    const Batch& batch = plan.batches[b];
    if (batch.type == nullptr) {
      continue;
    }
    routes.require(batch.affinity);
    const bool large = batch.type->bytes > inline_bytes;
    prepared->works[b] = {
        .descriptors =
            (large ? prepared->descriptors.as() : plan.descriptors.data()) + batch.offset,
        .stride = batch.stride,
        .bytes = batch.type->bytes,
        .batch = b,
        .completion_queue = batch.completion_queue,
        .affinity = batch.affinity,
        .priority = batch.priority,
        .kind = tasks.kind_of(*batch.type)};
    prepared->reads_sums[b] = tasks.kinds[prepared->works[b].kind].reads_sums;
  }
  if (std::byte* to = prepared->descriptors.as(); to != nullptr && for_device_queue) {
    // The image is built meanwhile, and its copy waits for both.
    memory.copy_soon(to, plan.descriptors.data(), plan.descriptors.size());
  } else if (to != nullptr) {
    memory.copy(to, plan.descriptors.data(), plan.descriptors.size());
  }
  return prepared;
}

PlanImage take_image(const PlanData& plan, PreparedPlan& prepared, const Routes& routes,
                     Memory& memory) {
  {
    const std::lock_guard lock{prepared.mutex};
    if (!prepared.spare_images.empty()) {
      PlanImage image = std::move(prepared.spare_images.back());
      prepared.spare_images.pop_back();
      return image;
    }
  }
  return build_image(plan, prepared, routes, memory);
}

}  // namespace cagtp::detail
