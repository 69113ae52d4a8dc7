#include "engine/experiments/cholesky/tasks.hpp"
#include "engine/launches/executors.hpp"
#include "kernels/linalg/dense/cholesky.hpp"

namespace cagtp::experiments {
namespace {

template <class T>
TaskSet tasks_in() {
  using namespace kernels::dense;
  return for_every_mode<Potrf<T>, Trsm<T>, Syrk<T>, Gemm<T>, Trailing<T>>();
}

}  // namespace

TaskSet cholesky_tasks(bool double_precision) {
  return double_precision ? tasks_in<double>() : tasks_in<float>();
}

}  // namespace cagtp::experiments
