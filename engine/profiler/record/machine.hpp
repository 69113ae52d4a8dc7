#pragma once

#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// All GPUs in the order of nvidia-smi, whatever CUDA_VISIBLE_DEVICES says, and then their MIG
/// instances. Each has its name, and its UUID for an id. Empty where there is no NVML.
std::vector<RunDevice> machine_gpus();

}  // namespace cagtp::trace::detail
