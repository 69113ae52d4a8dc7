#include "engine/launches/cuda/graph_nodes.hpp"

#include <algorithm>

namespace cagtp::detail {
namespace {

#if CUDART_VERSION >= 13000
constexpr auto add_graph_node = cudaGraphAddNode;
#else
constexpr auto add_graph_node = cudaGraphAddNode_v2;
#endif

GraphNode add_node(cudaGraph_t graph, cudaGraphNodeParams& parameters, GraphNodes after,
                   bool may_overlap) {
  std::ranges::sort(after, {}, &GraphNode::handle);
  after.erase(std::unique(after.begin(), after.end()), after.end());
  std::vector<cudaGraphNode_t> handles;
  std::vector<cudaGraphEdgeData> edges(after.size());
  for (const GraphNode& earlier : after) {
    if (may_overlap && earlier.may_overlap) {
      edges[handles.size()] = {.from_port = cudaGraphKernelNodePortProgrammatic,
                               .type = cudaGraphDependencyTypeProgrammatic};
    }
    handles.push_back(earlier.handle);
  }
  GraphNode node{.may_overlap = may_overlap};
  check(
      add_graph_node(&node.handle, graph, handles.data(), edges.data(), after.size(), &parameters),
      "adding to a graph");
  return node;
}

}  // namespace

OwnedGraph make_graph() {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), "making a graph");
  return OwnedGraph{graph};
}

Runnable instantiate(cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t made = nullptr;
  check(cudaGraphInstantiate(&made, graph, 0), "instantiating a graph");
  Runnable runnable{made};
  check(cudaGraphUpload(made, stream), "uploading a graph");
  return runnable;
}

GraphNode add_empty(cudaGraph_t graph, const GraphNodes& after) {
  cudaGraphNodeParams empty = {cudaGraphNodeTypeEmpty};
  return add_node(graph, empty, after, false);
}

GraphNode add_kernel(cudaGraph_t graph, const cudaKernelNodeParams& kernel, const GraphNodes& after,
                     Trigger trigger) {
  cudaGraphNodeParams launch = {cudaGraphNodeTypeKernel};
  launch.kernel.func = kernel.func;
  launch.kernel.gridDim = kernel.gridDim;
  launch.kernel.blockDim = kernel.blockDim;
  launch.kernel.sharedMemBytes = kernel.sharedMemBytes;
  launch.kernel.kernelParams = kernel.kernelParams;
  return add_node(graph, launch, after, trigger != Trigger::never);
}

cudaGraphConditionalHandle make_condition(cudaGraph_t graph) {
  cudaGraphConditionalHandle condition = 0;
  check(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault),
        "making a graph's condition");
  return condition;
}

std::pair<GraphNode, cudaGraph_t> add_while(cudaGraph_t graph, cudaGraphConditionalHandle condition,
                                            const GraphNodes& after) {
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  loop.conditional.handle = condition;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  const GraphNode node = add_node(graph, loop, after, false);
  return {node, loop.conditional.phGraph_out[0]};
}

}  // namespace cagtp::detail
