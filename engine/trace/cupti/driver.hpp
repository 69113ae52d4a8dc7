#pragma once

#include <cuda.h>

#include "engine/base/errors.hpp"
#include "engine/base/shared_library.hpp"

namespace cagtp::trace::detail {

/// The driver is the program's to load, and a program that uses NVTX alone needs none.
inline const cagtp::detail::SharedLibrary<>& driver() {
  static const auto& loaded =
      *new cagtp::detail::SharedLibrary<>{"The CUDA driver", "libcuda.so.1"};
  return loaded;
}

// In two steps, since cuda.h renames most functions with macros. Each use looks its function up
// once.
#define CAGTP_DRIVER(name) CAGTP_DRIVER_EXACTLY(name)
#define CAGTP_DRIVER_EXACTLY(name)                                                           \
  [] {                                                                                       \
    static auto* const found = ::cagtp::trace::detail::driver().find<decltype(name)>(#name); \
    return found;                                                                            \
  }()

inline void check(CUresult result) {
  if (result != CUDA_SUCCESS) {
    const char* text = "unknown error";
    CAGTP_DRIVER(cuGetErrorString)(result, &text);
    throw Error{fmt::format("CUDA says: {}.", text)};
  }
}

/// Lets a thread allocate and copy while a graph is being captured.
class OutsideCapture {
 public:
  OutsideCapture() : exchange_{CAGTP_DRIVER(cuThreadExchangeStreamCaptureMode)} {
    exchange_(&mode_);
  }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() { exchange_(&mode_); }

 private:
  decltype(&cuThreadExchangeStreamCaptureMode) exchange_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace cagtp::trace::detail
