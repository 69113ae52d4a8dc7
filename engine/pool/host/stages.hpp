#pragma once

#include <vector>

#include "engine/pool/host/job.hpp"
#include "engine/pool/host/routes.hpp"
#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {

/// Each batch's place in the plan's line of stages; see LockstepLane. Empty unless the plan is such
/// a line, of batches that any worker may run, and has a wide dependency to gain on.
std::vector<Stage> stages_of(const PlanData& plan, const PreparedPlan& prepared,
                             const Routes& routes);

}  // namespace cagtp::detail
