#pragma once

#include "engine/runtime/task_set.hpp"
#include "kernels/linalg/dense/product.hpp"

namespace cagtp::dense {

/// Lowers the tasks' shared memory to `least_bytes` if a GPU here lacks room for that many workers
/// per SM with all of it.
TaskSet fit_shared_memory(TaskSet tasks, int least_bytes = kernels::dense::least_shared_bytes,
                          int workers = 1);

}  // namespace cagtp::dense
