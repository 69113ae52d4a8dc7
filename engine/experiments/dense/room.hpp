#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "engine/runtime/device.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp::experiments::dense {

/// Calls `allocate`, which makes buffers of about `bytes` in all for `what`. Throws InputError,
/// with the sizes, if the device cannot hold them.
void allocate_or_refuse(const Device& device, std::size_t bytes, const std::string& what,
                        const std::function<void()>& allocate);

/// Lowers the tile tasks' shared memory to their minimum if a GPU here lacks room for all of it.
TaskSet fit_shared_memory(TaskSet tasks);

}  // namespace cagtp::experiments::dense
