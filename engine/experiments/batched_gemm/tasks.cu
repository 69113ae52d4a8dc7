#include "engine/experiments/batched_gemm/tasks.hpp"
#include "engine/launches/executors.hpp"
#include "kernels/linalg/dense/small_gemm.hpp"

namespace cagtp::experiments {

TaskSet batched_gemm_tasks(bool double_precision) {
  using kernels::dense::SmallGemm;
  return double_precision ? for_every_mode<SmallGemm<double>>()
                          : for_every_mode<SmallGemm<float>>();
}

}  // namespace cagtp::experiments
