#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace cagtp::trace {

/// Nanoseconds on the steady clock of the host that made the trace. Device times are fitted to it.
using Time = std::int64_t;

inline Time now() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

/// A time as its distance from another, in four bytes. It is exact within a second, and to 66 µs
/// within 19 hours.
class NearTime {
 public:
  NearTime() = default;

  /// A `time` of 0 stands for none.
  NearTime(Time time, Time from) {
    const auto apart = static_cast<Time>(static_cast<std::uint64_t>(time) - from);
    const bool coarse = apart < -most || apart > most;
    const Time steps = coarse ? std::clamp(apart / coarse_step, -most, most) : apart;
    code_ = time == 0 ? none : static_cast<std::int32_t>(2 * steps + (coarse ? 1 : 0));
  }

  [[nodiscard]] Time from(Time origin) const {
    const Time apart = Time{code_ >> 1} * ((code_ & 1) != 0 ? coarse_step : 1);
    return code_ == none ? 0 : static_cast<Time>(static_cast<std::uint64_t>(origin) + apart);
  }

  bool operator==(const NearTime&) const = default;

 private:
  static constexpr std::int32_t none = INT32_MIN;
  static constexpr Time most = (Time{1} << 30) - 1;
  static constexpr Time coarse_step = Time{1} << 16;

  std::int32_t code_ = none;
};

/// One task that ran. Its lane is (device, worker); tasks of one lane never overlap.
struct TaskRecord {
  static constexpr std::uint8_t failed = 1;
  static constexpr std::uint8_t spawned = 2;
  static constexpr std::uint8_t prologue = 4;  // which ran before what it waited for had ended
  static constexpr std::uint8_t kept = 8;      // it found its data on the chip

  std::uint64_t id = 0;
  Time submitted = 0;  // when it was free to run: submitted, or released by what it waited for
  Time started = 0;
  Time ended = 0;
  NearTime filling;     // from `started`
  NearTime collection;  // from `ended`
  std::uint16_t worker = 0;
  std::uint16_t sm = 0;     // the hardware's label, which may have gaps; on a CPU, the worker
  std::uint8_t kind = 0;    // indexes RunBegin::kinds
  std::uint8_t device = 0;  // indexes RunBegin::devices
  std::uint8_t slot = 0;    // which of the worker's slots
  std::uint8_t flags = 0;
  /// When the host wrote it into a slot, and when the host saw that it had ended. Both are 0 where
  /// no host handles each task.
  [[nodiscard]] Time filled() const { return filling.from(started); }
  [[nodiscard]] Time collected() const { return collection.from(ended); }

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
    block,  // of a kernel, with its name and correlation; `lane` and `bytes` are as for a mark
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
  Time busy = 0;            // in the interval; a run's intervals add up to the lengths of its tasks
  std::uint64_t tasks = 0;  // that ended
  std::uint16_t worker = 0;
  std::uint16_t sm = 0;
  std::uint8_t device = 0;
  std::uint8_t kind = 0;  // the kind that took most of `busy`
  std::uint8_t running_kind = 0;
  Time running_since = 0;  // the start of the task that it runs as the interval ends; 0 if none

  bool operator==(const WorkerLoad&) const = default;
};

}  // namespace cagtp::trace
