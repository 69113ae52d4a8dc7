#pragma once

#include "engine/runtime/task_set.hpp"

namespace cagtp::experiments {

TaskSet gemm_tasks(bool double_precision);

}  // namespace cagtp::experiments
