#include "engine/experiments/spectral/tasks.hpp"
#include "engine/launches/executors.hpp"
#include "kernels/learn/eigen_block.hpp"
#include "kernels/learn/kmeans.hpp"
#include "kernels/learn/sketch.hpp"

namespace cagtp::clustering {

TaskSet spectral_tasks() {
  using namespace kernels::neighbours;
  using namespace kernels::eigen_block;
  return for_every_mode<Centre, Sketch, Nearest, Tile, Multiply, Gram, Sum, Rotate,
                        kernels::kmeans::Assign, kernels::kmeans::Update>();
}

}  // namespace cagtp::clustering
