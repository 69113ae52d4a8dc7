#include "engine/experiments/mixed/workload.hpp"
#include "engine/launches/executors.hpp"

namespace cagtp::experiments::mix {

template <class T>
TaskSet mixed_tasks() {
  using namespace kernels::sparse;
  return for_every_mode<Spmv<T>, BlackScholes<T>, SpmvPair<T>, JoinSlices<T>>();
}

template TaskSet mixed_tasks<float>();
template TaskSet mixed_tasks<double>();

}  // namespace cagtp::experiments::mix
