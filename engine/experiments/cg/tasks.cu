#include "engine/experiments/cg/passes.hpp"
#include "engine/launches/executors.hpp"

namespace cagtp::experiments::conjugate {

template <class T>
TaskSet cg_tasks() {
  return for_every_mode<kernels::cg::Iterate<T>>();
}

template TaskSet cg_tasks<float>();
template TaskSet cg_tasks<double>();

}  // namespace cagtp::experiments::conjugate
