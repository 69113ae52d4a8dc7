#include "engine/trace/cupti/launch_shape.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "engine/trace/argument_names.hpp"
#include "engine/trace/cupti/driver.hpp"

namespace cagtp::trace {

SmLimits sm_limits(int device) {
  static std::mutex mutex;
  static auto& known = *new std::map<int, SmLimits>;
  const std::scoped_lock lock(mutex);
  const auto get = [device](CUdevice_attribute attribute) {
    int value = 0;
    CAGTP_DRIVER(cuDeviceGetAttribute)(&value, attribute, device);
    return std::int64_t{value};
  };
  if (!known.contains(device)) {
    known[device] = {10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                     get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32,
                     get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
                     get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)};
  }
  return known[device];
}

Arguments describe(const LaunchShape& shape, const SmLimits& limits) {
  Arguments arguments{{argument::grid, fmt::format("[{}]", fmt::join(shape.grid, ", "))},
                      {argument::block, fmt::format("[{}]", fmt::join(shape.block, ", "))}};
  if (shape.registers == 0) {
    return arguments;
  }
  arguments.push_back({argument::registers, std::int64_t{shape.registers}});
  arguments.push_back({argument::shared_memory, std::int64_t{shape.shared_memory}});
  std::ranges::move(
      occupancy_arguments({shape.threads(), shape.registers, shape.shared_memory}, limits),
      std::back_inserter(arguments));
  return arguments;
}

}  // namespace cagtp::trace
