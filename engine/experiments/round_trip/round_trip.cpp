#include <chrono>
#include <thread>

#include "engine/algorithms/probes/probe_instance.hpp"

namespace cagtp::experiments {
namespace {

class RoundTrip final : public probes::ProbeInstance {
 public:
  explicit RoundTrip(const Setup& setup)
      : ProbeInstance{setup,
                      {probes::task_count(setup.parameters), 1,
                       probes::task_count(setup.parameters), false}},
        batches_{setup.device, probes::has_work(setup.parameters)} {}

  [[nodiscard]] double paused_seconds() const override { return paused_seconds_; }

  bool advance(Executor& executor) override {
    const std::chrono::duration<double, std::micro> gap{setup_.parameters.real("gap-us")};
    paused_seconds_ = done_ == 0 ? 0 : paused_seconds_;
    const std::uint32_t end = purpose_ == Purpose::step ? done_ + 1 : size_.units;
    for (; done_ < end; ++done_) {
      // A checked or stepped run names each task; a timed one sends the same task again.
      if (purpose_ == Purpose::check || purpose_ == Purpose::step) {
        plan_.clear();
        build(plan_, done_, 1);
      }
      if (gap.count() > 0) {
        const trace::Time began = trace::now();
        std::this_thread::sleep_for(gap);
        paused_seconds_ += static_cast<double>(trace::now() - began) * 1e-9;
      }
      executor.run(plan_);
      setup_.interrupt.check();
    }
    return done_ < size_.units;
  }

 private:
  void build(Plan& plan, std::uint32_t first, std::uint32_t /*count*/) override {
    batches_.add(plan, first, 1, task_length(), cells());
  }

  probes::Batches batches_;
  double paused_seconds_ = 0;
};

}  // namespace

Experiment round_trip() {
  return {
      .info = {.name = "round-trip",
               .title = "Round trip",
               .group = "Dispatch",
               .summary = "Submits one task, waits until it is seen to be done, and submits the "
                          "next. The time over the tasks is the latency of one.",
               .look_for = "Almost all of the timeline is empty: the time goes into getting a task "
                           "to a worker and word of it back. Select a task to see both ways.",
               .parameters = {probes::tasks_parameter(1000, 1e7),
                              probes::length_parameter(0, "Arithmetic in each task; 0 for none."),
                              real_parameter("gap-us", "Pause", 0, {0, 1e6}, "µs",
                                             "Before each task. It is left out of the time.")}},
      .tasks = probes::empty_or_work_tasks,
      .shape = [](const Parameters&, int) { return PoolShape{.workers_per_sm = 0}; },
      .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
        return std::make_unique<RoundTrip>(setup);
      }};
}

}  // namespace cagtp::experiments
