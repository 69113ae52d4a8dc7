#pragma once

#include <sanitizer_callbacks.h>

#include "engine/trace/cupti/driver.hpp"

namespace cagtp::trace::detail {

/// The user's copy of the Compute Sanitizer's API. Throws Error if there is none.
const cagtp::detail::SharedLibrary<>& sanitizer();

#define CAGTP_SANITIZER(name)                                           \
  [] {                                                                  \
    static auto* const found = sanitizer().find<decltype(name)>(#name); \
    return found;                                                       \
  }()

void check(SanitizerResult result);

/// patch.cu, compiled for every GPU.
const void* patch_image();

/// While one lives, the calling thread's CUDA calls are ours, and no part of the recording.
class OwnCalls {
 public:
  OwnCalls() { ++depth(); }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { --depth(); }

  static int& depth() {
    thread_local int count = 0;
    return count;
  }
};

}  // namespace cagtp::trace::detail
