#include "engine/algorithms/dense/shared_memory.hpp"
#include "engine/algorithms/svm/svm.hpp"
#include "engine/algorithms/svm/tasks.hpp"

namespace cagtp::svm {

TaskSet experiment_tasks() { return dense::fit_shared_memory(tasks_with<kernels::svm::Score>()); }

}  // namespace cagtp::svm
