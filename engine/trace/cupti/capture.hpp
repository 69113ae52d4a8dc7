#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// CUPTI's records as it gave them: times are on its clock, and `device` is the CUDA ordinal.
struct Activities {
  struct Launch {
    std::size_t span = 0;     // a kernel, as an index of `spans`
    std::uint32_t grid = 0;   // the kernel's own %gridid
    std::uint32_t graph = 0;  // 0 outside a graph
  };

  std::vector<std::string> names;
  std::vector<Span> spans;
  Time to_host = 0;  // added to an API call's times, gives the steady clock's
  std::uint64_t lost = 0;
  std::vector<Launch> launches;
};

/// Records kernels, copies and CUDA runtime calls while it lives. A process has one at a time.
class CuptiCapture {
 public:
  /// Throws Error, saying why, if CUPTI is missing or another profiler holds it.
  CuptiCapture();
  CuptiCapture(const CuptiCapture&) = delete;
  CuptiCapture& operator=(const CuptiCapture&) = delete;
  ~CuptiCapture();

  /// Call it once, when no kernel is running: CUPTI holds back a buffer with a running kernel.
  Activities finish();

 private:
  bool open_ = true;
};

}  // namespace cagtp::trace
