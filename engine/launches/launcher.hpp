#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/launches/launches.hpp"
#include "engine/runtime/plan_data.hpp"
#include "engine/runtime/recorder.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::detail {

/// What the standard modes of both devices share.
class Launcher : public Executor {
 public:
  Launcher(Standard mode, Device device, TaskSet tasks)
      : mode_{mode}, device_{std::move(device)}, tasks_{std::move(tasks)} {}

  void follow(const StreamOrder& order) { follows_ = order; }

  void cancel() final {
    cancelled_ = running_.load();
    if (cancelled_) {
      on_cancel();
    }
  }
  void wake() final {}
  [[nodiscard]] trace::RunBegin describe() const final;

 protected:
  /// First in `start`.
  void begin(const PlanData& plan);
  /// Last in `finish`: throws the first failure, or Cancelled.
  void conclude();
  /// False, with the failure noted, if the step threw.
  bool run_host_step(const PlanData& plan, std::uint32_t batch);
  std::optional<Completion> take_completion(int queue);

  const Standard mode_;
  const Device device_;
  const TaskSet tasks_;
  Recorder* recorder_ = nullptr;
  std::atomic<bool> cancelled_{false};
  std::optional<Failure> failure_;
  std::map<int, std::deque<Completion>> completions_;
  std::uint64_t submissions_ = 0;

 private:
  virtual void on_cancel() {}

  StreamOrder follows_ = no_stream;
  std::atomic<bool> running_{false};
};

std::unique_ptr<Launcher> open_cpu_launches(Standard mode, const Device& device, TaskSet tasks);
std::unique_ptr<Launcher> open_gpu_launches(Standard mode, const Device& device, TaskSet tasks);

}  // namespace cagtp::detail
