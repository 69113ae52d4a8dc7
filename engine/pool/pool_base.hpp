#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "engine/pool/handle.hpp"
#include "engine/pool/options.hpp"
#include "engine/runtime/device.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp {

struct TraceOptions {
  /// Also record CUDA's kernels, copies and API calls. They reach the file once no kernel runs.
  bool cupti = false;
};

/// All of Pool<Tasks...> that does not depend on the task types. Any thread may call `submit`,
/// `cancel`, `stream_wait` and the waits; the other calls need the pool to themselves.
class PoolBase {
 public:
  /// Starts the workers. Throws InputError if the options do not fit the device or the tasks.
  PoolBase(const Device& device, TaskSet tasks, const PoolOptions& options = {});
  PoolBase(PoolBase&&) noexcept;
  PoolBase& operator=(PoolBase&&) noexcept;
  /// Waits for the work. After `timeout` it cancels what is left and abandons a stuck task. A
  /// failure that no wait has thrown goes to standard error.
  ~PoolBase();

  [[nodiscard]] const Device& device() const;
  [[nodiscard]] int workers() const;

  template <Task T>
  Handle submit(const T& task, const SubmitOptions& options = {}) {
    return submit_task(task_type<T>, &task, options);
  }
  Handle submit(const Plan& plan, const PlanOptions& options = {});

  /// Does now what the first `submit` of this plan would: check, compile and upload it.
  void prepare(const Plan& plan);

  /// Returns when the work and all that it spawned has ended, and its results can be read.
  /// Throws TaskFailed, Cancelled, Timeout or DeviceError.
  void wait(const Handle& handle, std::optional<Duration> timeout = {});

  /// Makes the stream wait until the work is over, whether or not it has failed. The host waits in
  /// its place where the pool needs further CUDA calls to get there; see docs/library.md.
  void stream_wait(CUstream_st* stream, const Handle& handle,
                   detail::DefaultStream own = detail::callers_default_stream);

  /// Waits for everything. Throws the first failure that no wait has thrown; never Cancelled.
  void wait_all(std::optional<Duration> timeout = {});

  /// The next task to end of those sent to this queue, or nothing once the pool is out of work.
  std::optional<Completion> next_completion(int queue, std::optional<Duration> timeout = {});

  /// Drops the tasks that no worker has been handed yet, and all that waits for them.
  void cancel(const Handle& handle);
  void cancel_all();

  /// Waits for the work, then gives the partitioned variant new groups of SMs.
  void repartition(std::vector<Partition> partitions);

  /// Writes a .cagtp file from now until `end_trace` or until the pool closes. It can be read while
  /// it grows. Throws InputError if the file cannot be made.
  void trace_to(const std::filesystem::path& file, TraceOptions options = {});
  void end_trace();

  /// Brings retired workers back, so that the next task does not pay for the launch.
  void wake();
  /// Waits for the work and retires the workers now, without waiting for `idle_time`.
  void rest();

  /// For executors; see Executor.
  void record_to(Recorder* recorder);
  [[nodiscard]] trace::RunBegin describe() const;

 private:
  Handle submit_task(const TaskType& type, const void* task, const SubmitOptions& options);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cagtp
