#pragma once

/// Kernels of one thread that steer a graph's loops.
namespace cagtp::detail {

/// Takes LaunchArguments and a condition, which it sets to whether a plan's tasks have spawned any.
const void* begin_generations_kernel();

/// Takes a LoopTest*. For a round whose last work is spawned, so that no launch knows it is last.
const void* end_round_kernel();

}  // namespace cagtp::detail
