#pragma once

#include "engine/runtime/task_set.hpp"

namespace cagtp::dense {

/// Lowers the tile tasks' shared memory to their minimum if a GPU here lacks room for all of it.
TaskSet fit_shared_memory(TaskSet tasks);

}  // namespace cagtp::dense
