#include "engine/algorithms/clustering/lloyd.hpp"
#include "engine/launches/executors.hpp"

namespace cagtp::clustering {

TaskSet kmeans_tasks() {
  return for_every_mode<kernels::kmeans::Assign, kernels::kmeans::Update>();
}

}  // namespace cagtp::clustering
