#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/trace/cupti/driver.hpp"

namespace cagtp::trace::detail {

/// Tells the recorder of this process's GPUs, once CUDA has started.
void announce_gpus();

/// Gives the lanes of the stream's kernels and copies that name.
void name_stream(CUstream stream, const std::string& name);

/// The calling thread's next kernel is the one that these marks are for.
void expect_launch(std::uint32_t launch);
/// The calling thread is launching that kernel. Tells the recorder if marks are expected for it.
void announce_marks(std::uint32_t correlation, const char* symbol);

/// Opens or closes the capture, if the call is cudaProfilerStart or Stop and that is its trigger.
void obey_profiler_call(std::string_view call);
bool is_profiler_call(std::string_view call);
bool is_launch(std::string_view call);

}  // namespace cagtp::trace::detail
