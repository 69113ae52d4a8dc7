#pragma once

#include "engine/launches/executors.hpp"
#include "kernels/scene/adamw.hpp"
#include "kernels/scene/cube_cnn.hpp"
#include "kernels/scene/softmax.hpp"

namespace cagtp::networks {

/// For a .cu file that needs the task types of cube_cnn and others in one executor.
template <Task... More>
TaskSet cube_cnn_tasks_and() {
  namespace scene = kernels::scene;
  return for_every_mode<scene::Convolution, scene::Hidden, scene::SoftmaxLoss,
                        scene::HiddenBackward, scene::ConvolutionBackward, scene::AdamW,
                        scene::Softmax, More...>();
}

}  // namespace cagtp::networks
