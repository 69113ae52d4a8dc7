#include "engine/algorithms/networks/network.hpp"
#include "engine/algorithms/networks/tasks.hpp"
#include "kernels/scene/residual.hpp"

namespace cagtp::networks {

TaskSet tasks_of(Model model) {
  using namespace kernels::scene;
  if (model == Model::cube_cnn) {
    return cube_cnn_tasks_and<>();
  }
  return for_every_mode<Projection, Residual<1>, Residual<2>, Residual<3>, SoftmaxLoss,
                        ResidualBack<3>, ResidualBack<2>, ResidualBack<1>, ProjectionBackward,
                        AdamW, Softmax>();
}

}  // namespace cagtp::networks
