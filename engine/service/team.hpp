#pragma once

#include <functional>
#include <string>

#include "engine/harness/registry.hpp"

namespace cagtp::service {

/// Whether mpirun or srun has started this process as one of several.
bool launched_with_others();

/// Runs `command`. Of several ranks, rank 0 does, while the others follow it and then return 0.
/// `arguments` must be the same on all of them. Throws InputError.
int lead_or_follow(const Registry& registry, const std::string& arguments,
                   const std::function<int()>& command);

}  // namespace cagtp::service
