#pragma once

#include <memory>

#include "engine/pool/host/job.hpp"
#include "engine/pool/host/routes.hpp"

namespace cagtp::detail {

/// Checks a plan against a pool and puts descriptors where its workers will look for them: with
/// `for_device_queue`, all in `memory`; otherwise only if some are too large for a slot.
/// The result points into `plan`. For the device queue, they have arrived once an image is taken.
std::shared_ptr<PreparedPlan> prepare_plan(const PlanData& plan, const TaskSet& tasks,
                                           const Routes& routes, Memory& memory,
                                           bool for_device_queue);

/// An image that no run is using: a spare one, or a new one in `memory`.
PlanImage take_image(const PlanData& plan, PreparedPlan& prepared, const Routes& routes,
                     Memory& memory);

}  // namespace cagtp::detail
