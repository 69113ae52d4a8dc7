#include "engine/algorithms/dense/shared_memory.hpp"

#include "engine/runtime/device.hpp"

#if defined(CAGTP_HAS_CUDA)
#include "engine/runtime/cuda/api.hpp"
#endif

namespace cagtp::dense {

TaskSet fit_shared_memory(TaskSet tasks, [[maybe_unused]] int least_bytes,
                          [[maybe_unused]] int workers) {
#if defined(CAGTP_HAS_CUDA)
  constexpr int pool_bytes = 4096;  // a bound on what a worker keeps for itself
  for (const Device& gpu : gpus()) {
    if (workers * (tasks.shared_bytes() + pool_bytes) >
        detail::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin,
                          gpu.processors().front().ordinal)) {
      for (Kind& kind : tasks.kinds) {
        kind.shared_bytes = least_bytes;
      }
    }
  }
#endif
  return tasks;
}

}  // namespace cagtp::dense
