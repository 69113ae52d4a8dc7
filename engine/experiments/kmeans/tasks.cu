#include "engine/experiments/kmeans/lloyd.hpp"
#include "engine/experiments/task_set.hpp"

namespace cagtp::experiments {

TaskSet kmeans_tasks() {
  return for_every_mode<kernels::kmeans::Assign, kernels::kmeans::Update>();
}

}  // namespace cagtp::experiments
