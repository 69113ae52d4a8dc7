#pragma once

#include <cstdint>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

struct KernelNeeds {
  std::int64_t capability = 0;  // of its GPU: 86 for 8.6
  std::int64_t threads = 0;     // of a block
  std::int64_t registers = 0;   // per thread
  std::int64_t shared_memory = 0;
  auto operator<=>(const KernelNeeds&) const = default;
};

/// From an imported kernel's arguments. Zeros for what they do not say.
KernelNeeds needs_of(const Arguments& kernel, std::int64_t capability);

/// The arguments that a recording gives a kernel about its occupancy. A recording asks the driver;
/// a trace is often read where there is no CUDA, so this has NVIDIA's limits in a table. Empty for
/// a GPU that is not there, and for a block that could not run.
Arguments occupancy_arguments(const KernelNeeds& needs);

}  // namespace cagtp::trace::detail
