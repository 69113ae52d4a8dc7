#pragma once

#include "engine/runtime/task_set.hpp"

#if defined(__CUDACC__)
#include "engine/launches/cuda/kernel.cuh"
#endif

namespace cagtp {

/// Under nvcc, gives each of the set's types its kernels for the standard modes. Use it in .cu
/// files.
template <Task... Tasks>
TaskSet with_launch_kernels(TaskSet set) {
#if defined(__CUDACC__)
  ((set.kinds[set.kind_of(task_type<Tasks>)].launch_kernels = detail::launch_kernels<Tasks>()),
   ...);
#endif
  return set;
}

}  // namespace cagtp
