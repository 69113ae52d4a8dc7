#pragma once

#include <vector>

#include "engine/experiments/experiment.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::experiments {

/// As cagtp::device, and fpga-sim too.
Device device_named(const std::string& id);

/// The devices of this machine, the best first, and the experiments.
trace::Catalog catalog();

/// Measures copy bandwidths, and says what limits the workers a SM of each experiment's pool.
trace::DeviceReport measure_device(const Device& device, const std::vector<const Experiment*>& of);

}  // namespace cagtp::experiments
