#include "engine/launches/cuda/kernel.cuh"
#include "engine/launches/cuda/loop_kernels.hpp"

namespace cagtp::detail {
namespace {

__global__ void begin_generations(const LaunchArguments arguments,
                                  cudaGraphConditionalHandle loop) {
  cudaGraphSetConditional(loop, any_spawned(arguments, 0) ? 1 : 0);
}

__global__ void end_round(LoopTest* loop) { test_loop(*loop); }

}  // namespace

const void* begin_generations_kernel() { return reinterpret_cast<const void*>(&begin_generations); }
const void* end_round_kernel() { return reinterpret_cast<const void*>(&end_round); }

}  // namespace cagtp::detail
