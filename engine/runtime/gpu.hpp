#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/device.hpp"
#include "engine/runtime/memory.hpp"
#include "engine/runtime/stream_marks.hpp"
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
/// Host memory that every GPU reaches at the same address. That GPU's context allocates it.
Memory& pinned_memory(int ordinal);

/// The GPU to which a named stream belongs: the first of these, or else the caller's current one.
int gpu_for_stream(GpuSet gpus);

/// Null if a launch there would not wait, or if asking would disturb a capture.
std::shared_ptr<const StreamMark> mark_stream(int ordinal, const StreamOrder& order);

/// Given while the result of any `ask_to_give_way` for that GPU is held.
Signal request_to_give_way(int ordinal);
std::shared_ptr<void> ask_to_give_way(int ordinal);

PendingSignal make_signal(int ordinal);

/// Throws InputError if the stream is being captured.
void require_uncaptured(int ordinal, const StreamOrder& stream);

/// Makes the stream wait for the signal. Until then other launches and copies may be held up too,
/// so giving the signal must need none that has yet to be made.
void delay_until(int ordinal, const StreamOrder& stream, Signal signal);

/// Does nothing but enter and leave the CUDA runtime.
void call_cuda();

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
