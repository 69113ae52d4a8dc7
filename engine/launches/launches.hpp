#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/runtime/device.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp {

/// The ways to run tasks without a pool. As in a pool, what depends on a failed task is skipped.
/// Spawned tasks run generation by generation.
enum class Standard : std::uint8_t {
  streams,  // one launch per task, over several streams; on a CPU, one thread per task
  grid,     // one launch per batch, with one block per task; on a CPU, a parallel loop
  graph,    // those launches as a CUDA graph
};
inline constexpr std::array standards{Standard::streams, Standard::grid, Standard::graph};

/// More give no more launches per second, and each barrier costs their number squared in waits.
inline constexpr int stream_count = 8;

std::string_view name_of(Standard mode);

/// Why the device lacks this mode; empty if it has it.
std::string unavailable(Standard mode, const Device& device);

/// `start` first waits for the work that it `follows`. Throws InputError if the mode is
/// unavailable.
std::unique_ptr<Executor> open_launches(Standard mode, const Device& device, TaskSet tasks,
                                        const StreamOrder& follows = no_stream);

}  // namespace cagtp
