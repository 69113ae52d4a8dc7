#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/launches/cuda/block_log.hpp"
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
  [[nodiscard]] std::vector<std::string> tunings() const final;
  void tune(std::size_t tuning) final { trigger_ = static_cast<Trigger>(tuning); }

 protected:
  /// A plan's task kinds by batch, and its descriptors on the device if any launch reads them
  /// there.
  struct Uploaded {
    std::vector<std::uint8_t> kinds;
    Allocation descriptors;
  };
  [[nodiscard]] Uploaded upload(const PlanData& plan) const;

  /// Tasks [first, first + count) of a batch as a kernel launch. It points into itself.
  class Call {
   public:
    Call(GpuLauncher& owner, const PlanData& plan, const Uploaded& uploaded, std::uint32_t batch,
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
  void hold(std::shared_ptr<const PlanData> plan, std::shared_ptr<void> prepared);

  /// Marks the end of a launch whose tasks go to a completion queue.
  void notify_after(cudaStream_t stream, const PlanData& plan, std::uint32_t batch,
                    std::uint32_t first, std::uint32_t count);

  /// Waits for the streams, and says whether all went well and is to go on.
  bool drain();
  /// Whether a plan that has run `rounds` rounds runs another. It waits if the plan has a flag.
  bool goes_on(const PlanData& plan, std::uint32_t rounds);

  const int ordinal_;
  std::vector<Stream> streams_;
  std::unique_ptr<BlockLog> log_;
  Trigger trigger_ = Trigger::never;
  /// Owns what is cached on plans.
  std::shared_ptr<void> identity_ = std::make_shared<char>();

 private:
  struct Notice {
    Event event;
    int queue;
    Completion first;
    std::uint32_t count;
  };

  void wait_for_streams();
  void note_failure();
  void deliver(const Notice& notice);

  Allocation replies_;
  Allocation failure_claim_;
  std::vector<std::pair<std::shared_ptr<const PlanData>, std::shared_ptr<void>>> held_;
  std::deque<Notice> notices_;
  bool awaits_signal_ = false;  // all that is outstanding is one launch of one block
  bool programmatic_;           // every kernel has the code to start early
};

std::unique_ptr<Executor> open_streams(const Device& device, TaskSet tasks);
std::unique_ptr<Executor> open_graph(const Device& device, TaskSet tasks);

}  // namespace cagtp::detail
