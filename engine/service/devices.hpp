#pragma once

#include <vector>

#include "engine/harness/registry.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::service {

/// Why the registry's experiments have no GPU to run on; empty if they have one.
std::string gpu_problem(const Registry& registry);

/// The devices of this machine, the best first, and the experiments.
trace::Catalog catalog(const Registry& registry);

/// Measures copy bandwidths, and says what limits the workers per SM of each experiment's pool.
trace::DeviceReport measure_device(const Device& device, const std::vector<const Experiment*>& of);

}  // namespace cagtp::service
