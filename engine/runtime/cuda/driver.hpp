#pragma once

#include <cuda.h>

#include "engine/base/shared_library.hpp"
#include "engine/runtime/cuda/api.hpp"

/// The few calls that only the driver has. It is loaded when they are first made, so that a program
/// starts where there is none.
namespace cagtp::detail {

inline const SharedLibrary<>& driver() {
  static const auto& loaded = *new SharedLibrary<>{"The NVIDIA driver", "libcuda.so.1"};
  return loaded;
}

#define CAGTP_DRIVER(name) ::cagtp::detail::driver().find<decltype(name)>(#name)

/// The driver and the runtime number their errors alike.
inline void check_driver(CUresult status, const char* doing) {
  check(static_cast<cudaError_t>(status), doing);
}

}  // namespace cagtp::detail
