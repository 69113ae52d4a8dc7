#pragma once

// Installed as <cagtp/pool.hpp>, the one header that a program includes to use cagtp::pool.
#include "engine/pool/pool_base.hpp"
#include "engine/runtime/buffer.hpp"

#if defined(__CUDACC__)
#include "engine/pool/cuda/kernels.cuh"
// These templates hold kernels only under nvcc, so the two forms must not share a name.
#define CAGTP_COMPILED_FOR both_devices
#else
#define CAGTP_COMPILED_FOR cpu_only
#endif

namespace cagtp {
inline namespace CAGTP_COMPILED_FOR {

/// The task types, and under nvcc the resident kernels that hold them all.
template <Task... Tasks>
TaskSet task_set() {
  static_assert(sizeof...(Tasks) >= 1 && sizeof...(Tasks) <= 255, "a pool has 1 to 255 task types");
  TaskSet set{{detail::describe_kind<Tasks>()...}};
#if defined(__CUDACC__)
  set.slot_kernel = reinterpret_cast<const void*>(&detail::slot_kernel<Tasks...>);
  set.queue_kernel = reinterpret_cast<const void*>(&detail::queue_kernel<Tasks...>);
#endif
  return set;
}

/// Workers that run tasks of these types; PoolBase has the calls. To run on a GPU, the file that
/// makes the pool must be compiled by nvcc.
template <Task... Tasks>
class Pool : public PoolBase {
 public:
  explicit Pool(const Device& device = best_device(), const PoolOptions& options = {})
      : PoolBase{device, task_set<Tasks...>(), options} {}
};

}  // namespace CAGTP_COMPILED_FOR
}  // namespace cagtp
