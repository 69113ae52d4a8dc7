#include "engine/algorithms/probes/probes.hpp"
#include "engine/launches/executors.hpp"
#include "kernels/probe/probes.hpp"

namespace cagtp::probes {

TaskSet empty_tasks() { return for_every_mode<kernels::Empty>(); }
TaskSet work_tasks() { return for_every_mode<kernels::Work>(); }
TaskSet link_tasks() { return for_every_mode<kernels::Link>(); }

}  // namespace cagtp::probes
