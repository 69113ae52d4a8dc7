#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/runtime/cuda/api.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

cudaDeviceProp properties_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "reading a GPU's properties");
  return properties;
}

GpuSurvey look_for_gpus() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    return {.problem = "No NVIDIA driver is installed."};
  }
  int count = 0;
  if (const auto status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    if (status == cudaErrorInsufficientDriver) {
      return {.problem = fmt::format(
                  "The NVIDIA driver supports CUDA {}, but this build needs {}: update the driver.",
                  version_text(driver), version_text(CUDART_VERSION))};
    }
    return {.problem = fmt::format("CUDA finds no GPU: {}.", cudaGetErrorString(status))};
  }
  GpuSurvey survey{.problem = "CUDA finds no GPU."};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const auto properties = properties_of(ordinal);
    if (properties.major * 10 + properties.minor < 75) {
      survey.problem = fmt::format("{} has compute capability {}.{}; 7.5 or later is needed.",
                                   properties.name, properties.major, properties.minor);
      continue;
    }
    survey.gpus.push_back({.gpu = true,
                           .ordinal = ordinal,
                           .sms = properties.multiProcessorCount,
                           .watchdog = attribute(cudaDevAttrKernelExecTimeout, ordinal) != 0,
                           .id = fmt::format("cuda:{}", ordinal),
                           .name = properties.name});
  }
  if (!survey.gpus.empty()) {
    survey.problem.clear();
  }
  return survey;
}

/// The median rate of five copies, after one to warm up, in bytes per second.
double copy_rate(const Allocation& to, const Allocation& from, cudaStream_t stream) {
  std::array<trace::Time, 6> times{};
  for (auto& time : times) {
    const auto started = trace::now();
    check(cudaMemcpyAsync(to.as(), from.as(), to.bytes(), cudaMemcpyDefault, stream), "copying");
    check(cudaStreamSynchronize(stream), "copying");
    time = trace::now() - started;
  }
  std::sort(times.begin() + 1, times.end());
  return static_cast<double>(to.bytes()) * 1e9 / static_cast<double>(times[3]);
}

}  // namespace

const GpuSurvey& survey_gpus() {
  static const GpuSurvey survey = look_for_gpus();
  return survey;
}

std::vector<trace::Fact> gpu_facts(int ordinal) {
  const auto gpu = properties_of(ordinal);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  const auto count = [](int value) { return units::count(static_cast<std::uint64_t>(value)); };
  return {
      {"Compute capability", fmt::format("{}.{}", gpu.major, gpu.minor)},
      {"SMs", count(gpu.multiProcessorCount)},
      {"Clock", fmt::format("{} MHz", attribute(cudaDevAttrClockRate, ordinal) / 1000)},
      {"Memory", units::bytes(gpu.totalGlobalMem)},
      {"L2 cache", units::bytes(static_cast<std::uint64_t>(gpu.l2CacheSize))},
      {"Shared memory per SM", units::bytes(gpu.sharedMemPerMultiprocessor)},
      {"Registers per SM", count(gpu.regsPerMultiprocessor)},
      {"Threads per SM", count(gpu.maxThreadsPerMultiProcessor)},
      {"Blocks per SM", count(gpu.maxBlocksPerMultiProcessor)},
      {"Watchdog", attribute(cudaDevAttrKernelExecTimeout, ordinal) != 0
                       ? "on: the pool gives way in time slices"
                       : "off"},
      {"CUDA",
       fmt::format("driver {}, runtime {}", version_text(driver), version_text(CUDART_VERSION))},
  };
}

std::vector<trace::Fact> measure_gpu_copies(int ordinal) {
  constexpr std::size_t bytes = std::size_t{256} << 20U;
  const OnGpu on{ordinal};
  const Stream stream = make_stream(ordinal);
  const auto host = Allocation::zeroed(pinned_memory(ordinal), bytes);
  const Allocation first{gpu_memory(ordinal), bytes};
  const Allocation second{gpu_memory(ordinal), bytes};
  const auto text = [](double rate) { return fmt::format("{:.1f} GB/s", rate / 1e9); };
  return {{"Copy, pinned host to device", text(copy_rate(first, host, stream.get()))},
          {"Copy, device to pinned host", text(copy_rate(host, first, stream.get()))},
          {"Copy within the device (read + written)",
           text(2 * copy_rate(second, first, stream.get()))}};
}

}  // namespace cagtp::detail
