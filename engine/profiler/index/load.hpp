#pragma once

#include "engine/profiler/index/steps.hpp"

namespace cagtp::trace {

class RunIndex;

/// The counters that follow from a run's task records.
struct Load {
  Steps busy;    // SMs, or CPU workers, on which a task is running
  Steps queued;  // tasks submitted and not yet ended
};

/// Goes through every task. The resolution grows with their number, at under a byte a task.
Load measure_load(const RunIndex& run);

/// From totals alone, and so cheap enough for a run that is arriving. `busy` counts workers.
Load estimate_load(const RunIndex& run);

}  // namespace cagtp::trace
