#include "engine/pool/host/prepare.hpp"

#include <algorithm>
#include <cstring>

#include "engine/pool/host/stages.hpp"

namespace cagtp::detail {
namespace {

static_assert(Descriptors::padding >= inline_bytes);

/// Whether the device queue finds this batch's descriptors outside its nodes.
bool is_remote(const Batch& batch, std::uint32_t tasks_of_node) {
  return batch.type->bytes > inline_bytes || (batch.stride != 0 && tasks_of_node > 1);
}

Edge edge_to(std::uint32_t target, const PreparedPlan& prepared, const Routes& routes) {
  const Graph::Node& node = prepared.graph.nodes()[target];
  Edge edge{.node = target, .waits = node.waits, .tokens = 1};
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
  if (batch.completion_queue != no_queue) {
    node.flags |= Node::notifies;
  }
  if (is_remote(batch, node.count)) {
    node.flags |= Node::remote;
    node.payload.remote = {prepared.descriptors.as() + batch.offset, batch.stride, work.bytes};
  } else {
    std::memcpy(&node.payload,
                &plan.descriptors[batch.offset + std::size_t{batch.stride} * node.first_index],
                work.bytes);
  }
}

/// Adds a node that hands out the lanes, one node per batch, and their counters.
void append_line(std::vector<Node>& image, const std::vector<Stage>& stages, const PlanData& plan,
                 const PreparedPlan& prepared, const Routes& routes) {
  Node& opener = image.emplace_back();
  opener.tokens = 1;
  opener.edge_count = 1;
  opener.edges[0] = {.node = 1, .waits = 1, .tokens = static_cast<std::uint16_t>(stages[0].lanes)};
  for (std::size_t b = 0; b < stages.size(); ++b) {
    Node& node = image.emplace_back();
    node.count = plan.batches[b].count;
    node.position = plan.batches[b].position;
    node.tokens = static_cast<std::uint16_t>(std::min(node.count, routes.workers()));
    node.flags = Node::staged | (b + 1 == stages.size() ? Node::last : 0);
    node.stage = stages[b];
    describe_tasks(node, plan.batches[b], prepared.works[b], plan, prepared);
  }
  image.resize(image.size() + stages.size() * sizeof(NodeCounters) / sizeof(Node) + 1);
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
  std::uint32_t line = 0;
  if (const auto stages = stages_of(plan, prepared, routes); !stages.empty()) {
    line = static_cast<std::uint32_t>(image.size());
    append_line(image, stages, plan, prepared, routes);
  }
  return {.memory = Allocation::copy_of(memory, image.data(), image.size() * sizeof(Node)),
          .line = line};
}

}  // namespace

std::shared_ptr<PreparedPlan> prepare_plan(const PlanData& plan, const TaskSet& tasks,
                                           const Routes& routes, Memory& memory,
                                           bool for_device_queue) {
  auto prepared = std::make_shared<PreparedPlan>(plan);
  if (std::ranges::any_of(plan.batches, [&](const Batch& batch) {
        return batch.type != nullptr && is_remote(batch, for_device_queue ? batch.count : 1);
      })) {
    prepared->descriptors =
        Allocation::copy_of(memory, plan.descriptors.data(), plan.descriptors.size());
  }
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
