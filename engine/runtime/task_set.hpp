#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/task.hpp"

namespace cagtp {

/// One task type, as an executor sees it.
struct Kind {
  const TaskType* type = nullptr;
  int threads = 0;
  int shared_bytes = 0;
  bool writes_host_memory = false;
  void (*run_on_cpu)(const void* task, Core& core) = nullptr;
  const void* launch_kernel = nullptr;  // for standard launches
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
  /// Throws InputError, naming a type that has no CPU body.
  void require_cpu_bodies() const;
};

namespace detail {

template <Task T>
Kind describe_kind() {
  static_assert(task_threads<T> % 32 == 0 && task_threads<T> >= 32 && task_threads<T> <= 1024,
                "a task's threads are a multiple of 32, up to 1024");
  Kind kind{&task_type<T>, task_threads<T>, task_shared_bytes<T>, task_writes_host_memory<T>};
  if constexpr (requires(const T& task, Core& core) { task.run_on_cpu(core); }) {
    kind.run_on_cpu = [](const void* task, Core& core) {
      static_cast<const T*>(task)->run_on_cpu(core);
    };
  }
  return kind;
}

/// Runs a CPU body. An exception that leaves it fails the task.
void run_on_cpu(const Kind& kind, const void* task, Core& core);

}  // namespace detail
}  // namespace cagtp
