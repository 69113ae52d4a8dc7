#include "engine/experiments/probes/probes.hpp"
#include "engine/experiments/task_set.hpp"
#include "kernels/probe/probes.hpp"

namespace cagtp::experiments::probes {

TaskSet empty_tasks() { return for_every_mode<kernels::Empty>(); }
TaskSet work_tasks() { return for_every_mode<kernels::Work>(); }
TaskSet link_tasks() { return for_every_mode<kernels::Link>(); }

}  // namespace cagtp::experiments::probes
