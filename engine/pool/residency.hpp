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
};

/// For a GPU. Throws InputError if nvcc did not compile the tasks.
Residency residency(const Processor& gpu, const TaskSet& tasks, Variant variant);

}  // namespace cagtp
