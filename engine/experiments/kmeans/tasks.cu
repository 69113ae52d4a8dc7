#include "engine/algorithms/clustering/lloyd.hpp"
#include "engine/harness/every_mode.hpp"

namespace cagtp::clustering {

TaskSet kmeans_tasks() {
  return for_every_mode<kernels::kmeans::Assign, kernels::kmeans::Update>();
}

}  // namespace cagtp::clustering
