#pragma once

// Installed as <cagtp/executors.hpp>: every mode, for a program that has its own `main`.
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/launches/launch_kernels.hpp"
#include "engine/pool/pool.hpp"

namespace cagtp {

/// A mode, and for a pool on a GPU the workers per SM.
struct ModeSetting {
  std::string mode;
  int workers_per_sm = 0;  // 0 where it has no meaning
  double seconds = 0;      // of one run, once it has been timed
};

struct FastestExecutor {
  std::unique_ptr<Executor> executor;
  std::vector<ModeSetting> timed;  // the executor's own first, and then by time
};

/// The pool's variants and the standard modes that the device has.
std::vector<std::string> mode_names(const Device& device);

/// Each variant with its default number of workers per SM, the powers of two that fit, and the most
/// that fit. The default pool comes first.
std::vector<ModeSetting> pool_settings(const Device& device, const TaskSet& tasks);

/// `options` shape a pool, whose variant is the mode's; a standard mode heeds only `follows`.
/// Throws InputError, listing the names, if the device has no such mode.
std::unique_ptr<Executor> open_executor(const std::string& mode, const Device& device,
                                        TaskSet tasks, PoolOptions options);

/// Runs the plan several times in each standard mode and pool setting, each time after `reset`,
/// and once more calls `reset` at the end. A pool must be clearly ahead to be chosen.
FastestExecutor fastest_executor(const Device& device, const TaskSet& tasks, const Plan& plan,
                                 const std::function<void()>& reset, const PoolOptions& options);

inline namespace CAGTP_COMPILED_FOR {

/// The task types with their kernels for every mode. Only nvcc makes the kernels.
template <Task... Tasks>
TaskSet for_every_mode() {
  return with_launch_kernels<Tasks...>(task_set<Tasks...>());
}

template <Task... Tasks>
std::unique_ptr<Executor> open_executor(const std::string& mode, const Device& device,
                                        const PoolOptions& options = {}) {
  return cagtp::open_executor(mode, device, for_every_mode<Tasks...>(), options);
}

template <Task... Tasks>
FastestExecutor fastest_executor(const Device& device, const Plan& plan,
                                 const std::function<void()>& reset,
                                 const PoolOptions& options = {}) {
  return cagtp::fastest_executor(device, for_every_mode<Tasks...>(), plan, reset, options);
}

}  // namespace CAGTP_COMPILED_FOR
}  // namespace cagtp
