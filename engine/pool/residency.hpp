#pragma once

#include <string>

#include "engine/pool/options.hpp"
#include "engine/runtime/device.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp {

/// How many workers of a pool fit on one SM, and why no more. The heaviest task type sets each
/// need.
struct Residency {
  int workers_per_sm = 1;
  std::string limited_by;  // "registers", "shared memory", "threads" or "blocks"
  int threads = 0;         // of one worker
  int registers = 0;       // of one thread
  int shared_bytes = 0;    // of one worker, the pool's own included
  /// What a pool takes unless it is told: at most 3/4 of an SM's threads and registers, which
  /// leaves room for other kernels, and no more than leaves each worker all it may keep.
  int modest = 1;
};

/// For a GPU. Throws InputError if nvcc did not compile the tasks.
Residency residency(const Processor& gpu, const TaskSet& tasks, Variant variant);

/// The options with `workers_per_sm` chosen, if it is 0.
PoolOptions with_workers_chosen(PoolOptions options, const Device& device, const TaskSet& tasks);

}  // namespace cagtp
