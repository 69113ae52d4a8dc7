#include "engine/experiments/dense/shared_memory.hpp"
#include "engine/experiments/svm/instance.hpp"
#include "engine/experiments/svm/tasks.hpp"

namespace cagtp::experiments::svm {

TaskSet experiment_tasks() { return dense::fit_shared_memory(tasks_with<kernels::svm::Score>()); }

}  // namespace cagtp::experiments::svm
