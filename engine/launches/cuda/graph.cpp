#include <algorithm>
#include <utility>

#include "engine/launches/cuda/gpu_launcher.hpp"
#include "engine/launches/cuda/loop.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

using OwnedGraph = Owned<cudaGraph_t, cudaGraphDestroy>;
using Runnable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;
using Nodes = std::vector<cudaGraphNode_t>;

constexpr std::size_t most_unrolled_nodes = 1024;

/// Grid's launches as a graph, one node per batch. Rounds stay on the GPU where they can: a fixed
/// number is unrolled, and repeat-until is a conditional node. Host steps cut the plan into several
/// graphs, because a graph's own host nodes may not call CUDA.
class GraphLauncher final : public GpuLauncher {
 public:
  GraphLauncher(const Device& device, TaskSet tasks)
      : GpuLauncher{Standard::graph, device, std::move(tasks), 1},
        rounds_done_{Allocation::zeroed(gpu_memory(ordinal_), sizeof(std::uint32_t))} {}

  void prepare(const Plan& plan) override { prepared(*plan.data()); }

  void start(const Plan& plan) override {
    const OnGpu on{ordinal_};
    const auto data = plan.data();
    const auto made = prepared(*data);
    hold(data, made);
    for (std::uint32_t round = 0; goes_on(*data, round); round += made->rounds_a_launch) {
      for (const Piece& piece : made->pieces) {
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
    }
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
    std::uint32_t rounds_a_launch = 1;
  };

  std::shared_ptr<Prepared> prepared(const PlanData& plan) {
    return plan.cache.get<Prepared>(identity_, [&] {
      const OnGpu on{ordinal_};
      auto made = std::make_shared<Prepared>(Prepared{upload(plan), plan.batch_predecessors()});
      made->rounds_a_launch = rounds_a_launch(plan);
      const auto batches = static_cast<std::uint32_t>(plan.batches.size());
      for (std::uint32_t b = 0, first = 0; b <= batches; ++b) {
        if (b == batches || plan.batches[b].type == nullptr) {
          made->pieces.push_back(build(plan, *made, {std::exchange(first, b + 1), b}));
        }
      }
      return made;
    });
  }

  static std::uint32_t rounds_a_launch(const PlanData& plan) {
    const bool needs_host = std::ranges::any_of(plan.batches, [](const Batch& batch) {
      return batch.type == nullptr || batch.completion_queue != no_queue;
    });
    if (needs_host || plan.batches.empty()) {
      return 1;
    }
    if (plan.flag != nullptr) {
      return plan.rounds;
    }
    auto rounds =
        std::clamp<std::size_t>(most_unrolled_nodes / plan.batches.size(), 1, plan.rounds);
    while (plan.rounds % rounds != 0) {
      --rounds;
    }
    return static_cast<std::uint32_t>(rounds);
  }

  Piece build(const PlanData& plan, const Prepared& made, Piece piece) {
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), "making a graph");
    const OwnedGraph owned{graph};
    piece.series = log_ ? log_->add_series() : 0;
    if (plan.flag != nullptr && made.rounds_a_launch > 1) {
      add_loop(graph, plan, made, piece);
    } else {
      Nodes ends;
      for (std::uint32_t round = 0; round < made.rounds_a_launch; ++round) {
        ends = add_round(graph, plan, made, piece, ends);
      }
    }
    cudaGraphExec_t runnable = nullptr;
    check(cudaGraphInstantiate(&runnable, graph, 0), "instantiating a graph");
    piece.graph.reset(runnable);
    check(cudaGraphUpload(runnable, streams_[0].get()), "uploading a graph");
    return piece;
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
          ends[earlier - piece.first] = nullptr;
        }
      }
      const Nodes& after = waits.empty() ? before : waits;
      cudaGraphNode_t& node = nodes[b - piece.first];
      if (const std::uint32_t count = plan.batches[b].count; count > 0) {
        const Call call{*this, plan, made.uploaded, b, 0, count};
        check(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &call.parameters()),
              "adding a launch to a graph");
      } else {
        check(cudaGraphAddEmptyNode(&node, graph, after.data(), after.size()), "building a graph");
      }
      ends[b - piece.first] = node;
    }
    std::erase(ends, nullptr);
    return ends;
  }

  void add_loop(cudaGraph_t graph, const PlanData& plan, const Prepared& made, const Piece& piece) {
    LoopTest test{.flag = plan.flag,
                  .failure_claim = failure_claim(),
                  .rounds_done = rounds_done_.as<std::uint32_t>(),
                  .max_rounds = plan.rounds};
    check(cudaGraphConditionalHandleCreate(&test.handle, graph, 1, cudaGraphCondAssignDefault),
          "making a graph's condition");
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    loop.conditional.handle = test.handle;
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
    check(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop), "adding a loop to a graph");
#else
    check(cudaGraphAddNode(&node, graph, nullptr, 0, &loop), "adding a loop to a graph");
#endif
    cudaGraph_t body = loop.conditional.phGraph_out[0];
    const Nodes ends = add_round(body, plan, made, piece, {});
    void* argument = &test;
    cudaKernelNodeParams parameters{};
    parameters.func = const_cast<void*>(loop_test_kernel());
    parameters.gridDim = parameters.blockDim = dim3(1);
    parameters.kernelParams = &argument;
    check(cudaGraphAddKernelNode(&node, body, ends.data(), ends.size(), &parameters),
          "adding a loop's test to a graph");
  }

  Allocation rounds_done_;
};

}  // namespace

std::unique_ptr<Executor> open_graph(const Device& device, TaskSet tasks) {
  return std::make_unique<GraphLauncher>(device, std::move(tasks));
}

}  // namespace cagtp::detail
