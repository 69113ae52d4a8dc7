#pragma once

#include <cstdint>

#include "engine/runtime/plan_data.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::detail {

/// What the tasks of a plan wait for, as a trace says it. A host step has no record, so whatever
/// waits for one is linked to the tasks that the step waited for. No more than `most_links`.
trace::Dependencies dependencies_of(const PlanData& plan, std::uint64_t first_id,
                                    std::size_t most_links);

}  // namespace cagtp::detail
