#include "engine/profiler/record/inject/blocks/graphs.hpp"

namespace cagtp::trace::detail {

void Graphs::note_captured(CUstream stream) {
  // This version is in the drivers of CUDA 12 and 13, but in the header of 12 alone.
  using Info = CUresult(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,
                        const CUgraphNode**, std::size_t*);
  static auto* const ask = driver().find<Info>("cuStreamGetCaptureInfo_v2");
  constexpr std::size_t most_origins = 1'000'000;
  CUstreamCaptureStatus status{};
  const CUgraphNode* latest = nullptr;
  std::size_t count = 0;
  if (ask(stream, &status, nullptr, nullptr, &latest, &count) == CUDA_SUCCESS &&
      status == CU_STREAM_CAPTURE_STATUS_ACTIVE && count == 1) {
    OriginPtr origin = node_origin();
    const std::scoped_lock lock(mutex_);
    if (origins_.size() > most_origins) {
      origins_.clear();
    }
    origins_[*latest] = std::move(origin);
  }
}

void Graphs::walk(CUgraph graph, Modules& modules, Contents& contents) {
  std::size_t count = 0;
  contents.whole &= CAGTP_DRIVER(cuGraphGetNodes)(graph, nullptr, &count) == CUDA_SUCCESS;
  std::vector<CUgraphNode> nodes(count);
  CAGTP_DRIVER(cuGraphGetNodes)(graph, nodes.data(), &count);
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    CAGTP_DRIVER(cuGraphNodeGetType)(node, &type);
    CUgraph child = nullptr;
    CUDA_KERNEL_NODE_PARAMS kernel{};
    std::shared_ptr<Function> function;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CAGTP_DRIVER(cuGraphChildGraphNodeGetGraph)(node, &child);
      walk(child, modules, contents);
    } else if (type == CU_GRAPH_NODE_TYPE_KERNEL &&
               CAGTP_DRIVER(cuGraphKernelNodeGetParams)(node, &kernel) == CUDA_SUCCESS) {
      function = modules.load(kernel.func != nullptr ? kernel.func
                                                     : reinterpret_cast<CUfunction>(kernel.kern));
    }
    if (!function) {
      contents.whole &= type != CU_GRAPH_NODE_TYPE_KERNEL && type != CU_GRAPH_NODE_TYPE_CONDITIONAL;
      continue;
    }
    const std::scoped_lock lock(mutex_);
    const auto origin = origins_.find(node);
    contents.kernels.push_back({function,
                                {.grid = {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                                 .block = {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                                 .shared_memory = kernel.sharedMemBytes},
                                origin != origins_.end() ? origin->second : nullptr});
  }
}

Graphs::Contents Graphs::contents_of(CUgraph graph, Modules& modules) {
  Contents contents;
  walk(graph, modules, contents);
  return contents;
}

void Graphs::add(CUgraphExec graph, const Contents& contents) {
  const std::scoped_lock lock(mutex_);
  Executable& executable = executables_[graph] = {++count_};
  for (const WatchedLaunch& kernel : contents.kernels) {
    executable.unclaimed[{kernel.function->name, kernel.shape.grid}].push_back(kernel);
  }
}

void Graphs::remove(CUgraphExec graph) {
  const std::scoped_lock lock(mutex_);
  executables_.erase(graph);
}

std::vector<WatchedLaunch> Graphs::launches_of(CUgraphExec graph) {
  const std::scoped_lock lock(mutex_);
  const auto found = executables_.find(graph);
  return found != executables_.end() ? found->second.launches : std::vector<WatchedLaunch>{};
}

void Graphs::remember(CUgraphExec graph, std::vector<WatchedLaunch> launches) {
  const std::scoped_lock lock(mutex_);
  executables_[graph].launches = std::move(launches);
}

std::uint32_t Graphs::identify(CUgraphExec graph, CUgraphNode node, WatchedLaunch& launch) {
  const std::scoped_lock lock(mutex_);
  Executable& executable = executables_[graph];
  executable.number = executable.number != 0 ? executable.number : ++count_;
  const auto [entry, fresh] = executable.nodes.try_emplace(node);
  WatchedLaunch& known = entry->second;
  if (fresh) {
    if (auto& alike = executable.unclaimed[{launch.function->name, launch.shape.grid}];
        !alike.empty()) {
      known = std::move(alike.front());
      alike.pop_front();
    }
    known.node = static_cast<std::uint32_t>(executable.nodes.size());
  }
  launch.node = known.node;
  launch.origin = known.origin;
  launch.shape.shared_memory = known.shape.shared_memory;
  return executable.number;
}

}  // namespace cagtp::trace::detail
