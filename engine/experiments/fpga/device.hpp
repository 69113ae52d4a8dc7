#pragma once

#include <map>
#include <string>

#include "engine/runtime/device.hpp"

namespace cagtp::experiments::fpga {

inline constexpr auto simulator_id = "fpga-sim";

/// The host's CPU, which trains the model and feeds the simulated accelerator, under that id.
/// Throws InputError in a build without Verilator.
Device simulator();

/// The accelerator runs one model, so that is its default.
inline std::map<std::string, std::string> simulator_defaults() { return {{"model", "cube-cnn"}}; }

inline bool is_simulator(const Device& device) { return device.id() == simulator_id; }

}  // namespace cagtp::experiments::fpga
