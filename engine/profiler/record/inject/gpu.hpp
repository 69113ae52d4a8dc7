#pragma once

#include <cstdint>
#include <string>

#include <cuda.h>

#include "engine/base/shared_library.hpp"

namespace cagtp::trace::detail {

/// The driver is the program's to load, and a program that uses NVTX alone needs none.
inline const cagtp::detail::SharedLibrary<>& driver() {
  static const cagtp::detail::SharedLibrary<> loaded{"The CUDA driver", "libcuda.so.1"};
  return loaded;
}

// In two steps, since cuda.h renames most functions with macros.
#define CAGTP_DRIVER(name) CAGTP_DRIVER_EXACTLY(name)
#define CAGTP_DRIVER_EXACTLY(name) driver().find<decltype(name)>(#name)

/// Tells the recorder of this process's GPUs, once CUDA has started.
void announce_gpus();

/// Gives the lanes of the stream's kernels and copies that name.
void name_stream(CUstream stream, const std::string& name);

/// The calling thread's next kernel is the one that these marks are for.
void expect_launch(std::uint32_t launch);

}  // namespace cagtp::trace::detail
