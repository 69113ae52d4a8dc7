#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

namespace cagtp::detail {

/// The argument of the kernel that ends each round of a graph's loop.
struct LoopTest {
  cudaGraphConditionalHandle handle;
  const int* flag;
  const std::uint32_t* failure_claim;
  std::uint32_t* rounds_done;  // in device memory; 0 again when the loop ends
  std::uint32_t max_rounds;
};

const void* loop_test_kernel();

}  // namespace cagtp::detail
