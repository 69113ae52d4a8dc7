#include <algorithm>
#include <array>
#include <utility>

#include "engine/launches/cuda/gpu_launcher.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

using OwnedGraph = Owned<cudaGraph_t, cudaGraphDestroy>;
using Runnable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

#if CUDART_VERSION >= 13000
constexpr auto add_graph_node = cudaGraphAddNode;
#else
constexpr auto add_graph_node = cudaGraphAddNode_v2;
#endif

constexpr std::size_t most_unrolled_nodes = 1024;

/// For each batch, whether it has tasks and no task of the round waits for them.
std::vector<bool> last_batches(const PlanData& plan,
                               const std::vector<std::vector<std::uint32_t>>& predecessors) {
  std::vector<bool> followed(plan.batches.size());
  std::vector<bool> last(plan.batches.size());
  for (std::size_t b = plan.batches.size(); b-- > 0;) {
    const bool has_tasks = plan.batches[b].count > 0;
    last[b] = has_tasks && !followed[b];
    for (const std::uint32_t earlier : predecessors[b]) {
      followed[earlier] = followed[earlier] || followed[b] || has_tasks;
    }
  }
  return last;
}

/// Grid's launches as a graph, one node per batch. Rounds stay on the GPU where they can: a fixed
/// number is unrolled, and repeat-until is a conditional node. Host steps cut the plan into several
/// graphs, because a graph's own host nodes may not call CUDA.
class GraphLauncher final : public GpuLauncher {
 public:
  GraphLauncher(const Device& device, TaskSet tasks)
      : GpuLauncher{Standard::graph, device, std::move(tasks), 1} {
    std::ranges::generate(tuned_, [] { return std::make_shared<char>(); });
  }

  void prepare(const Plan& plan) override { prepared(*plan.data()); }

  void start(const Plan& plan) override {
    const OnGpu on{ordinal_};
    const auto data = plan.data();
    const auto made = prepared(*data);
    hold(data, made);
    for (std::uint32_t round = 0; goes_on(*data, round);) {
      const bool all_fit = data->rounds - round >= made->rounds_a_launch;
      for (const Piece& piece : all_fit ? made->pieces : made->remainder) {
        if (log_) {
          log_->note_replay(piece.series);
        }
        check(cudaGraphLaunch(piece.graph.get(), streams_[0].get()), "launching a graph");
        for (std::uint32_t b = piece.first; b < piece.end; ++b) {
          notify_after(streams_[0].get(), *data, b, 0, data->batches[b].count);
        }
        if (piece.end < data->batches.size() && !(drain() && run_host_step(*data, piece.end))) {
          return;
        }
      }
      round = all_fit ? round + made->rounds_a_launch : data->rounds;
    }
  }

  /// Graphs that were made for a trace go with it: they write to its log, and depend on CUPTI.
  void record_to(Recorder* recorder) override {
    identity_ = std::make_shared<char>();
    for (const auto& entry : std::exchange(traced_, {})) {
      if (const auto made = entry.lock()) {
        *made = {};
      }
    }
    GpuLauncher::record_to(recorder);
  }

 private:
  /// Batches [first, end); the batch at `end`, if there is one, is a host step.
  struct Piece {
    std::uint32_t first;
    std::uint32_t end;
    std::uint32_t series = 0;
    Runnable graph = {};
  };

  struct Prepared {
    Uploaded uploaded;
    std::vector<std::vector<std::uint32_t>> predecessors;
    std::vector<Piece> pieces;
    std::vector<Piece> remainder;  // for the rounds that do not fill a launch
    std::uint32_t rounds_a_launch = 1;
    Allocation loop;         // a LoopTest
    std::vector<bool> last;  // by batch, in a loop
  };

  struct Node {
    cudaGraphNode_t handle = nullptr;
    bool kernel = false;
  };
  using Nodes = std::vector<Node>;

  std::shared_ptr<Prepared> prepared(const PlanData& plan) {
    const auto& owner = log_ ? identity_ : tuned_.at(static_cast<std::size_t>(trigger_));
    return plan.cache.get<Prepared>(owner, [&] {
      const OnGpu on{ordinal_};
      auto made = std::make_shared<Prepared>(Prepared{upload(plan), plan.batch_predecessors()});
      const std::uint32_t rounds = made->rounds_a_launch = rounds_a_launch(plan);
      const auto batches = static_cast<std::uint32_t>(plan.batches.size());
      for (std::uint32_t b = 0, first = 0; b <= batches; ++b) {
        if (b == batches || plan.batches[b].type == nullptr) {
          made->pieces.push_back(build(plan, *made, {std::exchange(first, b + 1), b}, rounds));
        }
      }
      if (plan.rounds % rounds != 0) {
        made->remainder.push_back(build(plan, *made, {0, batches}, plan.rounds % rounds));
      }
      if (log_) {
        traced_.push_back(made);
      }
      return made;
    });
  }

  static std::uint32_t rounds_a_launch(const PlanData& plan) {
    const bool needs_host = std::ranges::any_of(plan.batches, [](const Batch& batch) {
      return batch.type == nullptr || batch.completion_queue != no_queue;
    });
    if (needs_host || plan.tasks == 0) {
      return 1;
    }
    if (plan.flag != nullptr) {
      return plan.rounds;
    }
    return static_cast<std::uint32_t>(
        std::clamp<std::size_t>(most_unrolled_nodes / plan.batches.size(), 1, plan.rounds));
  }

  Piece build(const PlanData& plan, Prepared& made, Piece piece, std::uint32_t rounds) {
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), "making a graph");
    const OwnedGraph owned{graph};
    piece.series = log_ ? log_->add_series() : 0;
    if (plan.flag != nullptr && rounds > 1) {
      add_round(add_loop(graph, plan, made), plan, made, piece, {});
    } else {
      Nodes ends;
      for (std::uint32_t round = 0; round < rounds; ++round) {
        ends = add_round(graph, plan, made, piece, ends);
      }
    }
    cudaGraphExec_t runnable = nullptr;
    check(cudaGraphInstantiate(&runnable, graph, 0), "instantiating a graph");
    piece.graph.reset(runnable);
    check(cudaGraphUpload(runnable, streams_[0].get()), "uploading a graph");
    return piece;
  }

  Node add_node(cudaGraph_t graph, cudaGraphNodeParams parameters, const Nodes& after) const {
    Node node{.kernel = parameters.type == cudaGraphNodeTypeKernel};
    std::vector<cudaGraphNode_t> handles;
    std::vector<cudaGraphEdgeData> edges(after.size());
    for (const Node& earlier : after) {
      if (trigger_ != Trigger::never && earlier.kernel && node.kernel) {
        edges[handles.size()] = {.from_port = cudaGraphKernelNodePortProgrammatic,
                                 .type = cudaGraphDependencyTypeProgrammatic};
      }
      handles.push_back(earlier.handle);
    }
    check(add_graph_node(&node.handle, graph, handles.data(), edges.data(), after.size(),
                         &parameters),
          "adding to a graph");
    return node;
  }

  /// Returns the nodes that nothing in the round waits for.
  Nodes add_round(cudaGraph_t graph, const PlanData& plan, const Prepared& made, const Piece& piece,
                  const Nodes& before) {
    Nodes nodes(piece.end - piece.first);
    Nodes ends(nodes.size());
    for (std::uint32_t b = piece.first; b < piece.end; ++b) {
      Nodes waits;
      for (const std::uint32_t earlier : made.predecessors[b]) {
        if (earlier >= piece.first) {
          waits.push_back(nodes[earlier - piece.first]);
          ends[earlier - piece.first] = {};
        }
      }
      const Nodes& after = waits.empty() ? before : waits;
      Node& node = nodes[b - piece.first];
      if (const std::uint32_t count = plan.batches[b].count; count > 0) {
        Call call{*this, plan, made.uploaded, b, 0, count};
        if (!made.last.empty() && made.last[b]) {
          call.end_round_of(made.loop.as<LoopTest>());
        }
        const cudaKernelNodeParams& own = call.parameters();
        cudaGraphNodeParams launch = {cudaGraphNodeTypeKernel};
        launch.kernel.func = own.func;
        launch.kernel.gridDim = own.gridDim;
        launch.kernel.blockDim = own.blockDim;
        launch.kernel.sharedMemBytes = own.sharedMemBytes;
        launch.kernel.kernelParams = own.kernelParams;
        node = add_node(graph, launch, after);
      } else {
        node = add_node(graph, {cudaGraphNodeTypeEmpty}, after);
      }
      ends[b - piece.first] = node;
    }
    std::erase_if(ends, [](const Node& node) { return node.handle == nullptr; });
    return ends;
  }

  /// Returns the loop's body.
  cudaGraph_t add_loop(cudaGraph_t graph, const PlanData& plan, Prepared& made) const {
    LoopTest test{.flag = plan.flag, .max_rounds = plan.rounds};
    made.last = last_batches(plan, made.predecessors);
    for (std::size_t b = 0; b < made.last.size(); ++b) {
      test.blocks += made.last[b] ? plan.batches[b].count : 0;
    }
    check(cudaGraphConditionalHandleCreate(&test.handle, graph, 1, cudaGraphCondAssignDefault),
          "making a graph's condition");
    made.loop = Allocation::copy_of(gpu_memory(ordinal_), &test, sizeof test);

    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    loop.conditional.handle = test.handle;
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    cudaGraphNode_t node = nullptr;
    check(add_graph_node(&node, graph, nullptr, nullptr, 0, &loop), "adding a loop to a graph");
    return loop.conditional.phGraph_out[0];
  }

  std::array<std::shared_ptr<void>, 4> tuned_;  // by Trigger: own the graphs that are not traced
  std::vector<std::weak_ptr<Prepared>> traced_;
};

}  // namespace

std::unique_ptr<Executor> open_graph(const Device& device, TaskSet tasks) {
  return std::make_unique<GraphLauncher>(device, std::move(tasks));
}

}  // namespace cagtp::detail
