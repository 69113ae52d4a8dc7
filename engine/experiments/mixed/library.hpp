#pragma once

#include <memory>

#include "engine/experiments/mixed/workload.hpp"

namespace cagtp::experiments::mix {

/// The same jobs with a library's products. No library prices options, so those keep their formula.
class Library {
 public:
  virtual ~Library() = default;
  /// With `stamped`, a job also leaves the time at which it ended, which may cost a launch.
  virtual void start(std::size_t job, bool stamped) = 0;
  virtual void start_all(bool stamped) = 0;
  virtual void finish() = 0;
};

/// Eigen.
template <class T>
std::unique_ptr<Library> cpu_library(const Device& device, const Workload<T>& workload);

/// cuSPARSE, made ready for `start_all` if `together` and else for `start`. It exists only in a
/// build with CUDA.
template <class T>
std::unique_ptr<Library> gpu_library(const Device& device, const Workload<T>& workload,
                                     bool together);

}  // namespace cagtp::experiments::mix
