#include "engine/algorithms/dense/shared_memory.hpp"

#include "engine/runtime/device.hpp"
#include "kernels/linalg/dense/product.hpp"

#if defined(CAGTP_HAS_CUDA)
#include "engine/runtime/cuda/api.hpp"
#endif

namespace cagtp::dense {

TaskSet fit_shared_memory(TaskSet tasks) {
#if defined(CAGTP_HAS_CUDA)
  constexpr int pool_bytes = 4096;  // a bound on what a worker keeps for itself
  for (const Device& gpu : gpus()) {
    if (tasks.shared_bytes() + pool_bytes >
        detail::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin,
                          gpu.processors().front().ordinal)) {
      for (Kind& kind : tasks.kinds) {
        kind.shared_bytes = kernels::dense::least_shared_bytes;
      }
    }
  }
#endif
  return tasks;
}

}  // namespace cagtp::dense
