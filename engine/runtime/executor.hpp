#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/errors.hpp"
#include "engine/runtime/plan.hpp"

namespace cagtp {

class Recorder;

namespace trace {
struct RunBegin;
}

using Duration = std::chrono::nanoseconds;

/// How long a wait lasts, unless its caller or the pool's options say otherwise.
inline constexpr Duration default_timeout = std::chrono::minutes{5};

/// A task that has ended, as a completion queue gives it.
struct Completion {
  std::uint64_t submission = 0;  // Handle::id() of the task or plan
  std::uint32_t batch = 0;
  std::uint32_t index = 0;
  bool failed = false;
};

/// Runs plans. Pool variants and standard launches are executors, so code that hands its plans to
/// an Executor runs in every mode. One thread drives it; only `cancel` may come from another.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Does now whatever `start` would do only once for this plan: compile, upload, instantiate.
  virtual void prepare(const Plan& plan) = 0;

  /// Hands the plan over. Plans started before one `finish` may overlap.
  virtual void start(const Plan& plan) = 0;

  /// Waits for all that was started. Throws TaskFailed, Cancelled, Timeout or DeviceError.
  virtual void finish() = 0;

  void run(const Plan& plan) {
    start(plan);
    finish();
  }

  /// The next task to end of those sent to this queue; nothing once no more can come.
  virtual std::optional<Completion> next_completion(int queue) = 0;

  /// Drops what has not started, so that `finish` ends soon.
  virtual void cancel() = 0;

  /// Gets the workers running, so that the next plan does not pay for that.
  virtual void wake() = 0;

  /// Returns once nothing of this executor is on the device. Call it after `finish`.
  virtual void rest() = 0;

  /// Sends task records to `recorder` from now on, or with null flushes them and stops.
  /// Task ids then count from 0, through the plans in the order in which they start, and through
  /// each plan's rounds and batches. Spawns and repeat-until leave holes. Call it after `rest`.
  virtual void record_to(Recorder* recorder) = 0;

  struct Tuning {
    std::string name;
    bool programmatic;  // those that are come last
  };
  /// The ways in which it can run a plan, where only measuring tells the fastest. The first is in
  /// use at the start, and all give the same result.
  [[nodiscard]] virtual std::vector<Tuning> tunings() const { return {}; }
  virtual void tune(std::size_t /*tuning*/) {}

  /// The most tasks that can run at once, where the mode and not the device limits that.
  [[nodiscard]] virtual std::optional<int> concurrency_limit() const { return std::nullopt; }

  /// The mode, devices and task kinds that a trace of this executor begins with.
  [[nodiscard]] virtual trace::RunBegin describe() const = 0;
};

}  // namespace cagtp
