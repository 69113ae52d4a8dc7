#pragma once

#include "engine/harness/registry.hpp"

namespace cagtp::experiments {

/// The experiments of `cagtp`, in teaching order, and the cases of `cagtp bench`.
const Registry& built_in();

}  // namespace cagtp::experiments
