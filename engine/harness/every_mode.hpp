#pragma once

#include "engine/launches/launch_kernels.hpp"
#include "engine/pool/pool.hpp"

namespace cagtp {

/// The task types with their kernels for every mode. Each experiment's one .cu file calls it.
template <Task... Tasks>
TaskSet for_every_mode() {
  return with_launch_kernels<Tasks...>(task_set<Tasks...>());
}

}  // namespace cagtp
