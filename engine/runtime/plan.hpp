#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/runtime/buffer.hpp"
#include "kernels/task.hpp"

namespace cagtp {

/// Among tasks that are ready, a higher priority starts first. A running task is never stopped.
enum class Priority : std::uint8_t { normal, high, urgent };

/// Where a task must run, under Policy::affinity. A pool numbers its SMs and workers from 0.
struct Affinity {
  enum class To : std::uint8_t { none, worker, sm };
  To to = To::none;
  int number = 0;
};
constexpr Affinity on_worker(int worker) { return {Affinity::To::worker, worker}; }
constexpr Affinity on_sm(int sm) { return {Affinity::To::sm, sm}; }

inline constexpr int no_queue = -1;

/// A batch or host step of a plan, or with [] one task of a batch.
struct Step {
  static constexpr std::uint32_t whole = UINT32_MAX;
  std::uint32_t batch = 0;
  std::uint32_t task = whole;
  Step operator[](std::size_t index) const { return {batch, static_cast<std::uint32_t>(index)}; }
};

/// How a batch is to run. Standard modes ignore priority and affinity.
struct BatchOptions {
  std::vector<Step> after = {};
  Priority priority = Priority::normal;
  Affinity affinity = {};
  int completion_queue = no_queue;  // receives each task as it ends
  /// A batch that its tasks wait for only to read its `total`. They see nothing else that it wrote,
  /// apart from the tasks that they also come after.
  std::optional<Step> sums_from = {};
  /// Its tasks take about equally long, so a pool deals them out in turn.
  bool even = false;
  /// Task i may find what task i of such a batch has kept. No other task writes that during the
  /// plan, unless its batch says `overwrites_kept`.
  bool keeps = false;
  bool overwrites_kept = false;
};

namespace detail {
struct PlanData;
}

/// Batches of tasks, what each waits for, and how often to run them. A plan can be run many times,
/// by any executor that has its task types. Changing it does not touch a run in progress.
class Plan {
 public:
  Plan();
  /// Keeps its descriptors in memory that the device reaches, which uploads many of them faster.
  explicit Plan(const Device& device);

  /// A batch of one task.
  template <Task T>
  Step add(const T& task, const BatchOptions& options = {}) {
    return add(1, task, options);
  }

  /// A batch of `count` tasks that share a descriptor and tell themselves apart by `index()`.
  template <Task T>
  Step add(std::size_t count, const T& task, const BatchOptions& options = {}) {
    const BatchStorage storage = add_batch(task_type<T>, count, false, options);
    std::memcpy(storage.bytes, &task, sizeof task);
    return storage.step;
  }

  /// A batch of the tasks make(0) … make(count - 1).
  template <class Make, Task T = std::invoke_result_t<Make&, std::size_t>>
  Step generate(std::size_t count, Make make, const BatchOptions& options = {}) {
    const BatchStorage storage = add_batch(task_type<T>, count, true, options);
    for (std::size_t i = 0; i < count; ++i) {
      const T task = make(i);
      std::memcpy(storage.bytes + i * storage.stride, &task, sizeof task);
    }
    return storage.step;
  }

  /// A function that the host calls in its turn. If it throws, it fails like a task.
  Step add_host_step(std::function<void()> function, const std::vector<Step>& after = {});

  /// Makes `later` wait for `earlier`, which must belong to a batch that was added before.
  void order(Step earlier, Step later);

  /// Runs the whole plan `rounds` times, each round after the last.
  void repeat(std::uint32_t rounds);

  /// As `repeat`, but stops after a round that leaves flag[0] other than 0. A run clears that as it
  /// starts, and runs that share a flag take turns.
  void repeat_until(const Buffer<int>& flag, std::uint32_t max_rounds);

  /// Empties the plan and keeps its memory.
  void clear();

  /// Tasks in one round.
  [[nodiscard]] std::size_t tasks() const;

  [[nodiscard]] const detail::PlanData& data() const { return *data_; }
  /// The same for a run, which keeps it as it is now.
  [[nodiscard]] std::shared_ptr<const detail::PlanData> share() const { return data_; }

 private:
  struct BatchStorage {
    Step step;
    std::byte* bytes;
    std::size_t stride;
  };
  BatchStorage add_batch(const TaskType& type, std::size_t count, bool descriptor_each,
                         const BatchOptions& options);
  detail::PlanData& edit();

  std::shared_ptr<detail::PlanData> data_;
};

}  // namespace cagtp
