#pragma once

#include "engine/runtime/task_set.hpp"

namespace cagtp::clustering {

TaskSet spectral_tasks();

}  // namespace cagtp::clustering
