#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/task.hpp"

namespace cagtp {

/// A kernel for standard launches, compiled in two ways. Left to itself the compiler saves
/// registers so that more blocks fit, which can make a block several times slower than in a pool.
struct LaunchKernels {
  const void* lean = nullptr;
  const void* roomy = nullptr;  // with a pool's registers; the same if the type declares its own
};

/// One task type, as an executor sees it.
struct Kind {
  const TaskType* type = nullptr;
  int threads = 0;
  int shared_bytes = 0;
  int kept_bytes = 0;
  bool reads_sums = false;
  bool writes_host_memory = false;
  bool heeds_failure = true;
  void (*run_on_cpu)(const void* task, Core& core) = nullptr;
  LaunchKernels launch_kernels = {};
};

/// The task types of an executor. The kernels are null unless nvcc compiled them.
struct TaskSet {
  std::vector<Kind> kinds;
  const void* slot_kernel = nullptr;
  const void* queue_kernel = nullptr;

  /// Throws InputError if the type is not in the set.
  [[nodiscard]] std::uint8_t kind_of(const TaskType& type) const;
  [[nodiscard]] std::vector<std::string> names() const;
  /// The most that any of the types asks for.
  [[nodiscard]] int threads() const;
  [[nodiscard]] int shared_bytes() const;
  /// With KeptArea::overhead, unless it is 0.
  [[nodiscard]] int kept_bytes() const;
  /// Throws InputError, naming a type that has no CPU body.
  void require_cpu_bodies() const;
};

namespace detail {

struct CpuBody {
  template <Task T>
  static void run(const void* descriptor, Core& core) {
    const T& task = *static_cast<const T*>(descriptor);
    if constexpr (requires { task.run_on_cpu(core); }) {
      if (core.await_dependencies(false)) {
        task.run_on_cpu(core);
      }
    } else if (const auto fetched = task.prologue(core); core.await_dependencies(true)) {
      task.run_on_cpu(core, fetched);
    }
  }

  /// An exception that leaves the prologue or the body fails the task.
  static void run(const Kind& kind, const void* task, Core& core);
};

template <Task T>
Kind describe_kind() {
  static_assert(task_threads<T> % 32 == 0 && task_threads<T> >= 32 && task_threads<T> <= 1024,
                "a task's threads are a multiple of 32, up to 1024");
  Kind kind{.type = &task_type<T>,
            .threads = task_threads<T>,
            .shared_bytes = task_shared_bytes<T>,
            .kept_bytes = task_kept_bytes<T>,
            .reads_sums = task_reads_sums<T>,
            .writes_host_memory = task_writes_host_memory<T>,
            .heeds_failure = task_heeds_failure<T>};
  if constexpr (
      requires(const T& task, Core& core) { task.run_on_cpu(core); } ||
      requires(const T& task, Core& core) { task.run_on_cpu(core, task.prologue(core)); }) {
    kind.run_on_cpu = &CpuBody::run<T>;
  }
  return kind;
}

}  // namespace detail
}  // namespace cagtp
