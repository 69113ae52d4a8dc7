#pragma once

#include "engine/runtime/task_set.hpp"

namespace cagtp::experiments {

TaskSet cholesky_tasks(bool double_precision);

}  // namespace cagtp::experiments
