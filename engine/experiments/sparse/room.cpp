#include "engine/experiments/sparse/room.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "engine/trace/errors.hpp"
#include "engine/trace/units.hpp"

#if defined(CAGTP_HAS_CUDA)
#include "engine/runtime/cuda/api.hpp"
#endif

namespace cagtp::experiments::sparse {
namespace {

/// The libraries index with signed 32-bit numbers.
constexpr double most_indices = 2e9;

/// A container's limit counts, because the kernel ends a process that passes it.
std::uint64_t host_bytes() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (std::uint64_t limit = 0; std::ifstream{"/sys/fs/cgroup/memory.max"} >> limit) {
    bytes = std::min(bytes, limit);
  }
  return bytes;
}

void require(const Needs& needs, double bytes, const std::string& place, std::uint64_t room) {
  if (bytes > static_cast<double>(room)) {
    throw InputError{fmt::format("{} needs {} of memory, but {} has {}. Choose a smaller size.",
                                 needs.what,
                                 units::bytes(static_cast<std::uint64_t>(std::min(bytes, 1e19))),
                                 place, units::bytes(room))};
  }
}

}  // namespace

void require_room(const Device& device, const Needs& needs) {
  const bool on_gpu = device.has_gpu() && !device.several();
#if defined(CAGTP_HAS_CUDA)
  if (on_gpu) {
    const detail::OnGpu on{device.processors().front().ordinal};
    std::size_t free = 0;
    std::size_t total = 0;
    detail::check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    require(needs, needs.device_bytes, device.id(), free);
  }
#endif
  require(needs, needs.host_bytes + (on_gpu ? 0 : needs.device_bytes), "the host", host_bytes());
  if (needs.indices > most_indices) {
    throw InputError{
        fmt::format("{} is too large: 32-bit indices reach {} entries. Choose a smaller size.",
                    needs.what, units::count(static_cast<std::uint64_t>(most_indices)))};
  }
}

}  // namespace cagtp::experiments::sparse
