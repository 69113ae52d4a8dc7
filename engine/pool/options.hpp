#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/executor.hpp"
#include "engine/runtime/stream_order.hpp"

namespace cagtp {

enum class Variant : std::uint8_t {
  queue,         // a scheduler thread fills one slot per worker from an input queue
  direct,        // the caller fills the slots
  double_slot,   // as queue, with two slots per worker, so the next task is already waiting
  partitioned,   // as queue, with groups of SMs that have their own queues and task kinds
  device_queue,  // workers take, release and spawn tasks on the device
};
inline constexpr std::array variants{Variant::queue, Variant::direct, Variant::double_slot,
                                     Variant::partitioned, Variant::device_queue};

/// Whether a thread of the pool moves the work along, and not those who submit and wait.
constexpr bool has_scheduler(Variant variant) {
  return variant != Variant::direct && variant != Variant::device_queue;
}

/// Which worker gets a task.
enum class Policy : std::uint8_t {
  least_loaded,  // the one with the fewest tasks in hand
  round_robin,   // task n goes to worker n mod workers, busy or not
  affinity,      // the one that the task names; otherwise the same one in each run of its plan
};
inline constexpr std::array policies{Policy::least_loaded, Policy::round_robin, Policy::affinity};

/// "double-slot", "round-robin".
std::string_view name_of(Variant variant);
std::string_view name_of(Policy policy);

/// A group of SMs (on a CPU, of workers) and the task kinds that it runs; none named means all.
struct Partition {
  int sms = 0;
  std::vector<std::string> kinds = {};
};

struct PoolOptions {
  Variant variant = Variant::device_queue;
  Policy policy = Policy::least_loaded;
  /// Thread blocks on each SM; 0 chooses by the task types. A CPU has one worker for each of its
  /// `sms` whatever this says.
  int workers_per_sm = 0;
  /// SMs to use on each processor; 0 for all. The others stay free for other kernels.
  int sms = 0;
  /// For Variant::partitioned, on each processor; SMs that they leave out stay free. By default
  /// each task kind gets an equal share.
  std::vector<Partition> partitions = {};
  /// The kernel retires after this long without work, and returns with the next task.
  Duration idle_time = std::chrono::milliseconds{10};
  /// The kernel gives way this often, between tasks. 0: every 50 ms under a watchdog, else never.
  Duration time_slice = {};
  /// For waits that name no time-out of their own, and for closing the pool.
  Duration timeout = default_timeout;
  /// `submit` waits while this many tasks and plans are unfinished.
  std::size_t max_pending = 65'536;
  /// Entries in the device queue, rounded up to a power of two. The host keeps any overflow.
  std::size_t queue_capacity = 32'768;
  /// Whether the device queue lays a plan out in lanes, one per worker, when it is the only work.
  /// Their workers spin between tasks, so by default only a GPU's do.
  std::optional<bool> lockstep = {};

  /// The CUDA work that submissions come after, unless they name their own.
  StreamOrder follows = {};
};

}  // namespace cagtp
