#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/device.hpp"
#include "engine/runtime/memory.hpp"
#include "engine/trace/protocol/catalog.hpp"
#include "engine/trace/records.hpp"

/// All that the runtime asks of CUDA. cuda/ implements it; without a toolkit, no_gpu.cpp does.
namespace cagtp::detail {

struct GpuSurvey {
  std::vector<Processor> gpus;
  std::string problem;  // why there are none
};

/// Looks once; later calls return the same.
const GpuSurvey& survey_gpus();

std::vector<trace::Fact> gpu_facts(int ordinal);
std::vector<trace::Fact> measure_gpu_copies(int ordinal);

Memory& gpu_memory(int ordinal);
/// Host memory that every GPU reaches at the same address.
Memory& pinned_memory();

/// One comparison of a GPU's timer with the host's clock, made by a small kernel.
struct ClockSample {
  std::uint64_t device_time = 0;
  trace::Time host_time = 0;
  trace::Time error = 0;
  std::uint64_t kernel_began = 0;  // on the GPU's timer, to find the kernel in CUPTI's records
  std::uint64_t kernel_ended = 0;
};
ClockSample sample_gpu_clock(int ordinal);

/// Part of that kernel's name.
inline constexpr auto clock_kernel_name = "cagtp_clock_kernel";

}  // namespace cagtp::detail
