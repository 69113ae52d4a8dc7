#include "engine/trace/cupti/launch_shape.hpp"

#include <map>
#include <mutex>

#include <cuda_occupancy.h>
#include <fmt/format.h>

#include "engine/trace/argument_names.hpp"
#include "engine/trace/cupti/driver.hpp"

namespace cagtp::trace {
namespace {

cudaOccResult occupancy_of(const LaunchShape& shape, const SmLimits& limits) {
  cudaOccDeviceProp device;
  device.computeMajor = limits.major;
  device.computeMinor = limits.minor;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = limits.threads;
  device.regsPerBlock = device.regsPerMultiprocessor = limits.registers;
  device.warpSize = 32;
  device.sharedMemPerBlock = std::size_t{48} << 10U;
  device.sharedMemPerMultiprocessor = limits.shared_memory;
  device.sharedMemPerBlockOptin = limits.shared_memory_per_block;
  device.reservedSharedMemPerBlock = limits.reserved_per_block;
  device.numSms = 1;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.numRegs = static_cast<int>(shape.registers);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = shape.shared_memory;
  function.numBlockBarriers = 1;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &function, &state, static_cast<int>(shape.threads()), shape.shared_memory);
  return error == CUDA_OCC_SUCCESS ? result : cudaOccResult{};
}

std::string limits_text(unsigned factors) {
  std::vector<const char*> names;
  for (const auto& [factor, name] : {std::pair{OCC_LIMIT_REGISTERS, "registers"},
                                     {OCC_LIMIT_SHARED_MEMORY, "shared memory"},
                                     {OCC_LIMIT_WARPS, "threads per SM"},
                                     {OCC_LIMIT_BLOCKS, "blocks per SM"}}) {
    if ((factors & factor) != 0) {
      names.push_back(name);
    }
  }
  return fmt::format("{}", fmt::join(names, " and "));
}

}  // namespace

SmLimits sm_limits(int device) {
  static std::mutex mutex;
  static auto& known = *new std::map<int, SmLimits>;
  const std::scoped_lock lock(mutex);
  const auto get = [device](CUdevice_attribute attribute) {
    int value = 0;
    CAGTP_DRIVER(cuDeviceGetAttribute)(&value, attribute, device);
    return value;
  };
  if (!known.contains(device)) {
    known[device] = {get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                     get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                     get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
                     get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
                     get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                     get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                     get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)};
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
  const cudaOccResult result = occupancy_of(shape, limits);
  if (const std::int64_t blocks = result.activeBlocksPerMultiprocessor; blocks > 0) {
    const std::int64_t threads = blocks * ((shape.threads() + 31) / 32 * std::int64_t{32});
    arguments.push_back({argument::resident_blocks, blocks});
    arguments.push_back(
        {argument::occupancy, (100 * threads + limits.threads / 2) / limits.threads});
    arguments.push_back({argument::limited_by, limits_text(result.limitingFactors)});
  }
  return arguments;
}

}  // namespace cagtp::trace
