#include "engine/launches/cuda/loop.hpp"

namespace cagtp::detail {
namespace {

__global__ void loop_test(const LoopTest test) {
  const std::uint32_t done = *test.rounds_done + 1;
  const bool again = done < test.max_rounds && *test.flag == 0 && *test.failure_claim == 0;
  *test.rounds_done = again ? done : 0;
  cudaGraphSetConditional(test.handle, again ? 1 : 0);
}

}  // namespace

const void* loop_test_kernel() { return reinterpret_cast<const void*>(&loop_test); }

}  // namespace cagtp::detail
