#include "engine/experiments/gemm/tasks.hpp"
#include "engine/launches/executors.hpp"
#include "kernels/linalg/dense/gemm.hpp"

namespace cagtp::experiments {

TaskSet gemm_tasks(bool double_precision) {
  using kernels::dense::GemmTile;
  return double_precision ? for_every_mode<GemmTile<double>>() : for_every_mode<GemmTile<float>>();
}

}  // namespace cagtp::experiments
