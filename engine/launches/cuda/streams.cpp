#include <algorithm>
#include <array>
#include <utility>

#include "engine/launches/cuda/gpu_launcher.hpp"
#include "engine/runtime/graph.hpp"

namespace cagtp::detail {
namespace {

constexpr auto width = static_cast<std::size_t>(stream_count);

/// One launch per task. A task follows its predecessor in that one's stream where it can, so a
/// chain needs no event; other dependencies wait for an event, unless an earlier wait covers them.
class StreamsLauncher final : public GpuLauncher {
 public:
  StreamsLauncher(const Device& device, TaskSet tasks)
      : GpuLauncher{Standard::streams, device, std::move(tasks), stream_count} {
    const OnGpu on{ordinal_};
    std::ranges::generate(events_, make_event);
  }

  void prepare(const Plan& plan) override { prepared(plan.data()); }

  [[nodiscard]] std::optional<int> concurrency_limit() const override { return stream_count; }

  void start(const Plan& plan) override {
    const OnGpu on{ordinal_};
    const auto data = plan.share();
    const auto made = prepared(*data);
    hold(data, {made, &made->uploaded});
    Marks ended{};
    for (std::uint32_t round = 0; goes_on(*data, round); ++round) {
      needs_.assign(made->graph.nodes().size(), {});
      needs_[0] = ended;
      for (std::uint32_t n = 0; n < needs_.size(); ++n) {
        ended = needs_[n];
        if (!run_node(*data, *made, made->graph.nodes()[n], ended)) {
          return;
        }
        for (const std::uint32_t next : made->graph.successors(n)) {
          for (std::size_t s = 0; s < width; ++s) {
            needs_[next][s] = std::max(needs_[next][s], ended[s]);
          }
        }
      }
    }
  }

 private:
  /// For each stream, a number of launches on it.
  using Marks = std::array<std::uint64_t, width>;

  struct Prepared {
    LaunchPlan uploaded;
    Graph graph;
  };

  std::shared_ptr<Prepared> prepared(const PlanData& plan) {
    return plan.cache.get<Prepared>(
        identity_, [&] { return std::make_shared<Prepared>(Prepared{upload(plan), Graph{plan}}); });
  }

  /// `marks` comes as what the node waits for, and leaves as what its successors must wait for.
  bool run_node(const PlanData& plan, const Prepared& made, const Graph::Node& node, Marks& marks) {
    if (node.batch == Graph::gate) {
      return true;
    }
    if (node.count == 0) {
      return take_host_step(node.batch);
    }
    const LaunchPlan::Launch& launch = made.uploaded[node.batch];
    const Marks needs = std::exchange(marks, {});
    std::size_t s = stream_after(needs);
    for (std::uint32_t i = 0; i < node.count && !cancelled_; ++i, s = (s + 1) % width) {
      if (i < width) {
        wait_on(s, needs);
      }
      const std::uint32_t index = node.first_index + i;
      Call{*this, plan, made.uploaded, node.batch, index, 1}.launch(streams_[s].get());
      if (!launch.spawns) {
        notify_after(streams_[s].get(), plan, node.batch, index, 1);
      }
      marks[s] = ++launched_[s];
    }
    if (const std::uint32_t count = plan.batches[node.batch].count;
        launch.settles && node.first_index + node.count == count && !cancelled_) {
      settle();
      notify_after(streams_[0].get(), plan, node.batch, 0, count);
    }
    return !cancelled_;
  }

  /// The spawned tasks come after all earlier launches, and before all later ones.
  void settle() {
    wait_on(0, launched_);
    launch_generations();
    const Marks loop{++launched_[0]};
    for (std::size_t s = 1; s < width; ++s) {
      wait_on(s, loop);
    }
  }

  std::size_t stream_after(const Marks& needs) {
    for (std::size_t s = 0; s < width; ++s) {
      if (needs[s] != 0 && needs[s] == launched_[s]) {
        return s;
      }
    }
    return next_stream_++ % width;
  }

  void wait_on(std::size_t s, const Marks& needs) {
    for (std::size_t other = 0; other < width; ++other) {
      if (other == s || waited_[s][other] >= needs[other]) {
        continue;
      }
      if (recorded_[other] < needs[other]) {
        check(cudaEventRecord(events_[other].get(), streams_[other].get()), "recording an event");
        recorded_[other] = launched_[other];
      }
      check(cudaStreamWaitEvent(streams_[s].get(), events_[other].get()), "waiting for an event");
      waited_[s][other] = recorded_[other];
    }
  }

  std::array<Event, width> events_;
  Marks launched_{};
  Marks recorded_{};                   // by each stream's event
  std::array<Marks, width> waited_{};  // by each stream
  std::vector<Marks> needs_;           // by node
  std::size_t next_stream_ = 0;
};

}  // namespace

std::unique_ptr<Launcher> open_streams(const Device& device, TaskSet tasks) {
  return std::make_unique<StreamsLauncher>(device, std::move(tasks));
}

}  // namespace cagtp::detail
