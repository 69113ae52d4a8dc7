#include "engine/harness/memory_budget.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "engine/base/units.hpp"
#include "engine/runtime/errors.hpp"

#if defined(CAGTP_HAS_CUDA)
#include "engine/runtime/cuda/api.hpp"
#endif

namespace cagtp {
namespace {

/// The libraries index with signed 32-bit numbers.
constexpr double most_indices = 2e9;

/// The rest is for the system and the program itself.
constexpr double usable_host_share = 0.9;

/// Among several processors, buffers lie on the host.
bool has_own_memory(const Device& device) { return device.has_gpu() && !device.several(); }

[[noreturn]] void refuse(const std::string& what, double bytes, const std::string& place,
                         const std::string& cause) {
  throw InputError{
      fmt::format("{} is too large for {}: it needs {} of memory. {} Choose a smaller size.", what,
                  place, units::bytes(static_cast<std::uint64_t>(std::min(bytes, 1e19))), cause)};
}

void require_host_memory(const std::string& what, double bytes) {
  if (const std::uint64_t all = host_memory();
      bytes > usable_host_share * static_cast<double>(all)) {
    refuse(what, bytes, "the host", fmt::format("The host has {} in all.", units::bytes(all)));
  }
}

}  // namespace

std::uint64_t host_memory() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (std::uint64_t limit = 0; std::ifstream{"/sys/fs/cgroup/memory.max"} >> limit) {
    bytes = std::min(bytes, limit);
  }
  return bytes;
}

void require_memory(const Device& device, const Needs& needs) {
#if defined(CAGTP_HAS_CUDA)
  if (has_own_memory(device)) {
    const detail::OnGpu on{device.processors().front().ordinal};
    std::size_t free = 0;
    std::size_t total = 0;
    detail::check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    if (needs.device_bytes > static_cast<double>(free)) {
      refuse(needs.what, needs.device_bytes, device.id(),
             fmt::format("The GPU has {} free.", units::bytes(free)));
    }
  }
#endif
  require_host_memory(needs.what,
                      needs.host_bytes + (has_own_memory(device) ? 0 : needs.device_bytes));
  if (needs.indices > most_indices) {
    throw InputError{
        fmt::format("{} is too large: 32-bit indices reach {} entries. Choose a smaller size.",
                    needs.what, units::count(static_cast<std::uint64_t>(most_indices)))};
  }
}

void allocate_or_refuse(const Device& device, std::size_t bytes, const std::string& what,
                        const std::function<void()>& allocate) {
  if (!has_own_memory(device)) {
    require_host_memory(what, static_cast<double>(bytes));
  }
  try {
    allocate();
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& shortage) {
    refuse(what, static_cast<double>(bytes), device.id(), shortage.what());
  }
}

}  // namespace cagtp
