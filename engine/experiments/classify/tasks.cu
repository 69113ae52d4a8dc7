#include "engine/algorithms/dense/shared_memory.hpp"
#include "engine/algorithms/networks/network.hpp"
#include "engine/algorithms/networks/tasks.hpp"
#include "engine/algorithms/svm/svm.hpp"
#include "engine/experiments/classify/classifier.hpp"
#include "kernels/learn/svm_vote.hpp"

namespace cagtp::experiments::classification {

TaskSet tasks_for(const std::string& kind) {
  if (kind == "svm") {
    return svm::experiment_tasks();
  }
  if (kind == "cube-cnn-svm") {
    using namespace kernels::svm;
    return dense::fit_shared_memory(
        networks::cube_cnn_tasks_and<Pack, Gram, Solve, Descend, Weigh, Vote>());
  }
  return networks::tasks_of(kind == "residual" ? networks::Model::residual
                                               : networks::Model::cube_cnn);
}

}  // namespace cagtp::experiments::classification
