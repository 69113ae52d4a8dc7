#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "engine/pool/options.hpp"
#include "engine/pool/protocol/queue_shared_state.hpp"
#include "engine/runtime/device.hpp"
#include "engine/runtime/event_count.hpp"
#include "engine/runtime/stream_marks.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp::detail {

using AnySharedState = std::variant<SlotSharedState, QueueSharedState>;

/// The workers of one processor: threads on a CPU, the resident kernel on a GPU.
class WorkerGroup {
 public:
  virtual ~WorkerGroup() = default;

  /// Starts the workers. They must not be `present`.
  virtual void start(const AnySharedState& shared) = 0;
  /// Started, and not yet all gone. A GPU's workers go by themselves when idle.
  [[nodiscard]] virtual bool present() = 0;
  /// All of them have begun to look for work.
  [[nodiscard]] virtual bool started() = 0;
  /// Whether a task that is handed over now has a worker to run it. On a GPU, another kernel can
  /// keep any worker from starting.
  [[nodiscard]] virtual bool all_take_tasks() { return true; }
  [[nodiscard]] virtual bool takes_tasks(std::uint32_t /*worker*/) { return true; }

  /// Whether they are asked to leave for a stream that is waited for.
  [[nodiscard]] virtual bool must_give_way() { return false; }

  /// Whether the workers can stay for a signal without a launch that has yet to be made.
  [[nodiscard]] virtual bool can_book() const { return true; }

  /// Books a launch that comes after the marks and stays until the signal. The result makes it, and
  /// may wait for CUDA, so call that without the scheduler's lock, in the order of the bookings.
  virtual std::function<void()> book(const AnySharedState& /*shared*/, const StreamMarks& /*after*/,
                                     Signal /*until*/) {
    return [] {};
  }

  /// Once for a launch that has ended: when it began and ended, on the device's timer.
  virtual std::optional<std::pair<std::uint64_t, std::uint64_t>> take_residency() { return {}; }

  /// Asks them to go once they have nothing to do.
  virtual void dismiss() = 0;
  /// Once they are gone, waits until the device knows that too.
  virtual void settle() = 0;
  /// Says that the host has written something for them.
  virtual void notify() = 0;
  /// Throws DeviceError if the kernel has faulted. It may take microseconds.
  virtual void check() = 0;
};

/// What a worker group is made from. It all outlives the worker group.
struct WorkerGroupSetup {
  const Processor& processor;
  const TaskSet& tasks;
  const PoolOptions& options;
  int sms;
  int workers_per_sm;
  bool has_lanes;
  HostWords& words;
  EventCount& host_events;  // notified by CPU workers when they have told the host something
};

std::unique_ptr<WorkerGroup> make_cpu_worker_group(const WorkerGroupSetup& setup);
/// Throws InputError if that many workers cannot be resident.
std::unique_ptr<WorkerGroup> make_gpu_worker_group(const WorkerGroupSetup& setup);

}  // namespace cagtp::detail
