#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/launches/cuda/block_log.hpp"
#include "engine/launches/cuda/generations.hpp"
#include "engine/launches/cuda/launch_plan.hpp"
#include "engine/launches/launcher.hpp"
#include "engine/runtime/cuda/api.hpp"

namespace cagtp::detail {

/// What streams, grid and graph share on a GPU: making a launch, and waiting for launches.
class GpuLauncher : public Launcher {
 public:
  GpuLauncher(Standard mode, const Device& device, TaskSet tasks, int streams);
  ~GpuLauncher() override;

  void finish() final;
  std::optional<Completion> next_completion(int queue) final;
  void rest() final { wait_for_streams(); }
  void record_to(Recorder* recorder) override;
  [[nodiscard]] std::vector<Tuning> tunings() const final;
  void tune(std::size_t tuning) final;

 protected:
  /// Each Trigger, with each of the LaunchKernels.
  static constexpr std::size_t most_tunings = 8;

  [[nodiscard]] LaunchPlan upload(const PlanData& plan) const {
    return {plan, tasks_, mode_, ordinal_};
  }

  /// What all launches share.
  [[nodiscard]] LaunchArguments common_arguments() const;

  /// Tasks [first, first + count) of a batch as a kernel launch. It points into itself.
  class Call {
   public:
    Call(GpuLauncher& owner, const PlanData& plan, const LaunchPlan& uploaded, std::uint32_t batch,
         std::uint32_t first, std::uint32_t count);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    [[nodiscard]] const cudaKernelNodeParams& parameters() const { return parameters_; }
    void launch(cudaStream_t stream);
    void end_round_of(LoopTest* loop) { arguments_.loop = loop; }

   private:
    LaunchArguments arguments_;
    std::array<void*, 2> pointers_;
    cudaKernelNodeParams parameters_{};
  };

  /// Keeps the plan and what was made of it until `finish`, and clears its flag.
  void hold(std::shared_ptr<const PlanData> plan, std::shared_ptr<LaunchPlan> prepared);

  /// Runs all that has been spawned, in the first stream.
  void launch_generations();

  /// Marks the end of a launch whose tasks go to a completion queue.
  void notify_after(cudaStream_t stream, const PlanData& plan, std::uint32_t batch,
                    std::uint32_t first, std::uint32_t count);

  /// Of the plan that was held last: waits for the streams, and makes the step unless it depends on
  /// a failure. False if the plan ends here.
  bool take_host_step(std::uint32_t batch);
  /// Whether a plan that has run `rounds` rounds runs another. It waits if the plan has a flag.
  bool goes_on(const PlanData& plan, std::uint32_t rounds);

  const int ordinal_;
  std::vector<Stream> streams_;
  Generations generations_;
  std::unique_ptr<BlockLog> log_;
  std::size_t tuning_ = 0;
  Trigger trigger_ = Trigger::never;
  bool roomy_ = false;
  /// Owns what is cached on plans.
  std::shared_ptr<void> identity_ = std::make_shared<char>();

 private:
  struct Notice {
    Event event;
    int queue;
    Completion first;
    std::uint32_t count;
    const LaunchPlan* plan;
  };

  void wait_for_streams();
  void note_failure();
  void on_cancel() final;
  /// Waits for the streams, and gives what has failed of the plan that was held last.
  std::optional<FailureLedger> drain();
  Runnable make_generations_graph();
  void deliver(const Notice& notice);

  Allocation replies_;
  Allocation failure_claim_;
  std::vector<std::pair<std::shared_ptr<const PlanData>, std::shared_ptr<LaunchPlan>>> held_;
  std::array<Runnable, most_tunings> generations_graphs_;
  Runnable traced_generations_;
  std::deque<Notice> notices_;
  bool awaits_signal_ = false;    // all that is outstanding is one launch of one block
  std::vector<int> most_shared_;  // by kind, the dynamic shared memory that a block can have
  bool programmatic_;             // every kernel has the code to start early
  bool has_roomy_ = false;        // some type has two kernels
};

std::unique_ptr<Launcher> open_streams(const Device& device, TaskSet tasks);
std::unique_ptr<Launcher> open_graph(const Device& device, TaskSet tasks);

}  // namespace cagtp::detail
