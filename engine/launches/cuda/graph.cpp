#include <algorithm>
#include <array>
#include <utility>

#include "engine/launches/cuda/gpu_launcher.hpp"
#include "engine/launches/cuda/loop_kernels.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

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

  void prepare(const Plan& plan) override { prepared(plan.data()); }

  void start(const Plan& plan) override {
    const OnGpu on{ordinal_};
    const auto data = plan.share();
    const auto made = prepared(*data);
    hold(data, {made, &made->uploaded});
    for (std::uint32_t round = 0; goes_on(*data, round);) {
      const bool all_fit = data->rounds - round >= made->rounds_a_launch;
      for (const Piece& piece : all_fit ? made->pieces : made->remainder) {
        if (log_) {
          log_->note_replay(piece.series, data);
        }
        check(cudaGraphLaunch(piece.graph.get(), streams_[0].get()), "launching a graph");
        for (std::uint32_t b = piece.first; b < piece.end; ++b) {
          notify_after(streams_[0].get(), *data, b, 0, data->batches[b].count);
        }
        if (piece.end < data->batches.size() && !take_host_step(piece.end)) {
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
    LaunchPlan uploaded;
    std::vector<std::vector<std::uint32_t>> predecessors;
    std::vector<Piece> pieces;
    std::vector<Piece> remainder;  // for the rounds that do not fill a launch
    std::uint32_t rounds_a_launch = 1;
    Allocation loop;         // a LoopTest
    std::vector<bool> last;  // by batch, in a loop
  };

  std::shared_ptr<Prepared> prepared(const PlanData& plan) {
    const auto& owner = log_ ? identity_ : tuned_.at(tuning_);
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
    const OwnedGraph graph = make_graph();
    if (log_) {
      piece.series = log_->add_series(
          piece.first < plan.batches.size() ? plan.batches[piece.first].position : 0);
    }
    if (plan.flag != nullptr && rounds > 1) {
      add_loop(graph.get(), plan, made, piece);
    } else {
      GraphNodes ends;
      for (std::uint32_t round = 0; round < rounds; ++round) {
        ends = add_round(graph.get(), plan, made, piece, ends);
      }
    }
    piece.graph = instantiate(graph.get(), streams_[0].get());
    return piece;
  }

  /// Returns the nodes that nothing in the round waits for.
  GraphNodes add_round(cudaGraph_t graph, const PlanData& plan, const Prepared& made,
                       const Piece& piece, const GraphNodes& before) {
    GraphNodes nodes(piece.end - piece.first);
    GraphNodes ends(nodes.size());
    std::vector<std::uint32_t> parents;  // whose children have yet to run
    GraphNode generations;               // the latest loop over them
    for (std::uint32_t b = piece.first; b < piece.end; ++b) {
      const LaunchPlan::Launch& launch = made.uploaded[b];
      GraphNodes waits;
      for (const std::uint32_t earlier : made.predecessors[b]) {
        if (earlier >= piece.first) {
          waits.push_back(nodes[earlier - piece.first]);
          ends[earlier - piece.first] = {};
        }
      }
      if (launch.spawns) {
        parents.push_back(b - piece.first);
        if (generations.handle != nullptr) {
          waits.push_back(generations);
        }
      }
      ends[b - piece.first] = nodes[b - piece.first] =
          add_batch(graph, plan, made, b, waits.empty() ? before : waits);
      if (launch.settles) {
        waits.resize(parents.size());
        std::ranges::transform(parents, waits.begin(), [&](std::uint32_t at) { return nodes[at]; });
        generations = generations_.add_loop(graph, waits, common_arguments(), roomy_, log_.get());
        for (const std::uint32_t at : std::exchange(parents, {})) {
          ends[at] = nodes[at] = generations;
        }
      }
    }
    std::erase(ends, GraphNode{});
    return ends;
  }

  GraphNode add_batch(cudaGraph_t graph, const PlanData& plan, const Prepared& made,
                      std::uint32_t b, const GraphNodes& after) {
    if (plan.batches[b].count == 0) {
      return add_empty(graph, after);
    }
    Call call{*this, plan, made.uploaded, b, 0, plan.batches[b].count};
    if (!made.last.empty() && made.last[b]) {
      call.end_round_of(made.loop.as<LoopTest>());
    }
    return add_kernel(graph, call.parameters(), after, trigger_);
  }

  void add_loop(cudaGraph_t graph, const PlanData& plan, Prepared& made, const Piece& piece) {
    const bool spawns = made.uploaded.spawns();
    LoopTest test{.handle = make_condition(graph),
                  .flag = plan.flag,
                  .marks = made.uploaded.marks(),
                  .max_rounds = plan.rounds,
                  .blocks = spawns ? 1U : 0U};
    if (!spawns) {
      made.last = last_batches(plan, made.predecessors);
    }
    for (std::size_t b = 0; b < made.last.size(); ++b) {
      test.blocks += made.last[b] ? plan.batches[b].count : 0;
    }
    made.loop = Allocation::copy_of(gpu_memory(ordinal_), &test, sizeof test);
    cudaGraph_t body = add_while(graph, test.handle, {}).second;
    const GraphNodes ends = add_round(body, plan, made, piece, {});
    if (spawns) {
      auto* on_device = made.loop.as<LoopTest>();
      std::array<void*, 1> pointers{static_cast<void*>(&on_device)};
      add_kernel(body,
                 {.func = const_cast<void*>(end_round_kernel()), .kernelParams = pointers.data()},
                 ends);
    }
  }

  std::array<std::shared_ptr<void>, most_tunings> tuned_;  // own the graphs that are not traced
  std::vector<std::weak_ptr<Prepared>> traced_;
};

}  // namespace

std::unique_ptr<Launcher> open_graph(const Device& device, TaskSet tasks) {
  return std::make_unique<GraphLauncher>(device, std::move(tasks));
}

}  // namespace cagtp::detail
