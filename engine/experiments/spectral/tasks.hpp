#pragma once

#include "engine/runtime/task_set.hpp"

namespace cagtp::experiments::clustering {

TaskSet spectral_tasks();

}  // namespace cagtp::experiments::clustering
