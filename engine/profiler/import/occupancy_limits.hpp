#pragma once

#include <cstdint>

#include "engine/trace/sm_occupancy.hpp"

namespace cagtp::trace::detail {

/// From an imported kernel's arguments. Zeros for what they do not say.
BlockNeeds needs_of(const Arguments& kernel);

/// A recording asks the driver. A trace is often read where there is no CUDA, so this has NVIDIA's
/// limits in a table.
SmLimits tabulated_limits(std::int64_t capability);

}  // namespace cagtp::trace::detail
