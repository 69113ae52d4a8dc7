#pragma once

#include <chrono>
#include <cstdint>

namespace cagtp::trace {

/// Nanoseconds on the steady clock of the host that made the trace. Device times are fitted to it.
using Time = std::int64_t;

inline Time now() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

/// One task that ran. Its lane is (device, worker); tasks of one lane never overlap.
struct TaskRecord {
  static constexpr std::uint8_t failed = 1;
  static constexpr std::uint8_t spawned = 2;

  std::uint64_t id = 0;
  Time submitted = 0;  // when it was free to run: submitted, or released by what it waited for
  Time started = 0;
  Time ended = 0;
  Time collected = 0;  // when the host saw that it had ended; 0 where no host looks at each task
  std::uint16_t worker = 0;
  std::uint16_t sm = 0;     // the hardware's label, which may have gaps; on a CPU, the worker
  std::uint8_t kind = 0;    // indexes RunBegin::kinds
  std::uint8_t device = 0;  // indexes RunBegin::devices
  std::uint8_t slot = 0;    // which of the worker's slots
  std::uint8_t flags = 0;
  bool operator==(const TaskRecord&) const = default;
};
static_assert(sizeof(TaskRecord) == 48);

/// Anything with a duration that is not a task. Spans of one lane may nest or overlap.
struct Span {
  /// Each has a row in categories.hpp. The numbers are stored, so a new one goes last.
  enum class Category : std::uint8_t {
    host,
    api,
    kernel,
    copy,
    range,  // an NVTX range, on its thread's lane
    mark,   // marked inside a kernel: `lane` is the SM, and `bytes` the block
    stage,  // a state of a simulated pipeline's stage, which is the lane
  };

  Time started = 0;
  Time ended = 0;
  std::uint64_t bytes = 0;        // of a copy
  std::uint32_t name = 0;         // indexes Spans::names of the same event
  std::uint32_t correlation = 0;  // joins an API call to its work in one process; 0 for none
  std::uint32_t lane = 0;         // the thread (host, api) or the CUDA stream (kernel, copy)
  Category category = Category::host;
  std::uint8_t device = 0;      // indexes RunBegin::devices (kernel, copy)
  std::uint16_t process = 0;    // ProcessInfo::number
  std::uint32_t arguments = 0;  // counts Spans::arguments of the same event from 1; 0 for none
  bool operator==(const Span&) const = default;
};
static_assert(sizeof(Span) == 48);

/// The `count` tasks from id `first` each wait for all `after_count` tasks from id `after`.
struct Link {
  std::uint64_t first = 0;
  std::uint64_t after = 0;
  std::uint32_t count = 1;
  std::uint32_t after_count = 1;
  bool operator==(const Link&) const = default;
};

/// Exact totals of one worker over an interval, whether or not its records were kept.
struct WorkerLoad {
  Time busy = 0;  // summed over the tasks that ended in the interval
  std::uint64_t tasks = 0;
  std::uint16_t worker = 0;
  std::uint16_t sm = 0;
  std::uint8_t device = 0;
  std::uint8_t kind = 0;  // the kind that took most of `busy`
  bool operator==(const WorkerLoad&) const = default;
};

}  // namespace cagtp::trace
