#pragma once

#include <vector>

#include "engine/harness/registry.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::service {

/// The devices of this machine, the best first, and the experiments.
trace::Catalog catalog(const Registry& registry);

/// Measures copy bandwidths, and says what limits the workers per SM of each experiment's pool.
trace::DeviceReport measure_device(const Device& device, const std::vector<const Experiment*>& of);

}  // namespace cagtp::service
