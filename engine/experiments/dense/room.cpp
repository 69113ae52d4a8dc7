#include "engine/experiments/dense/room.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "engine/runtime/errors.hpp"
#include "engine/trace/units.hpp"
#include "kernels/linalg/dense/product.hpp"

#if defined(CAGTP_HAS_CUDA)
#include "engine/runtime/cuda/api.hpp"
#endif

namespace cagtp::experiments::dense {
namespace {

/// Linux grants more than this, and kills the process that then uses it.
std::size_t host_memory() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
               static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::size_t limit = 0; std::ifstream{"/sys/fs/cgroup/memory.max"} >> limit) {
    bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace

void allocate_or_refuse(const Device& device, std::size_t bytes, const std::string& what,
                        const std::function<void()>& allocate) {
  const auto refusal = [&](const std::string& cause) {
    return InputError{fmt::format("{} needs {}, which is too large for {}. {} Use a smaller size.",
                                  what, units::bytes(bytes), device.id(), cause)};
  };
  if ((!device.has_gpu() || device.several()) && bytes > host_memory() / 10 * 9) {
    throw refusal(fmt::format("The host has {} in all.", units::bytes(host_memory())));
  }
  try {
    allocate();
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& shortage) {
    throw refusal(shortage.what());
  }
}

TaskSet fit_shared_memory(TaskSet tasks) {
#if defined(CAGTP_HAS_CUDA)
  constexpr int pool_bytes = 4096;  // a bound on what a worker keeps for itself
  for (const Device& gpu : gpus()) {
    if (tasks.shared_bytes() + pool_bytes >
        detail::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin,
                          gpu.processors().front().ordinal)) {
      for (Kind& kind : tasks.kinds) {
        kind.shared_bytes = kernels::dense::least_shared_bytes;
      }
    }
  }
#endif
  return tasks;
}

}  // namespace cagtp::experiments::dense
