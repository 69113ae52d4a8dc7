#pragma once

#include <utility>
#include <vector>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/runtime/cuda/api.hpp"

/// Building CUDA graphs. Every failure is a DeviceError.
namespace cagtp::detail {

using OwnedGraph = Owned<cudaGraph_t, cudaGraphDestroy>;
using Runnable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

struct GraphNode {
  cudaGraphNode_t handle = nullptr;
  bool may_overlap = false;  // a kernel with a trigger: an edge between two such is programmatic
  bool operator==(const GraphNode&) const = default;
};
using GraphNodes = std::vector<GraphNode>;

OwnedGraph make_graph();
Runnable instantiate(cudaGraph_t graph, cudaStream_t stream);

/// `after` may name a node twice.
GraphNode add_empty(cudaGraph_t graph, const GraphNodes& after);
GraphNode add_kernel(cudaGraph_t graph, const cudaKernelNodeParams& kernel, const GraphNodes& after,
                     Trigger trigger = Trigger::never);

/// It is 1 at each launch of the graph.
cudaGraphConditionalHandle make_condition(cudaGraph_t graph);
/// Returns the loop and its empty body.
std::pair<GraphNode, cudaGraph_t> add_while(cudaGraph_t graph, cudaGraphConditionalHandle condition,
                                            const GraphNodes& after);

}  // namespace cagtp::detail
