#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// CUPTI's records as it gave them: times are on its clock, and `device` is the CUDA ordinal.
struct Activities {
  struct Launch {
    std::size_t span = 0;     // a kernel, as an index of `spans`
    std::uint32_t grid = 0;   // the kernel's own %gridid
    std::uint32_t graph = 0;  // 0 outside a graph
    std::uint64_t node = 0;
  };

  struct Allocation {
    Time time = 0;
    std::int64_t bytes = 0;  // negative when it is freed
    std::uint32_t correlation = 0;
    int device = -1;  // negative for the host's memory
  };

  std::vector<std::string> names;
  std::vector<Span> spans;
  Time to_host = 0;  // added to an API call's times, gives the steady clock's
  std::uint64_t lost = 0;
  std::vector<Launch> launches;
  Time taken = 0;                    // on the steady clock
  std::vector<Arguments> arguments;  // as in Spans: each kernel's launch
  std::vector<Allocation> allocations;
};

/// CUPTI slows every launch until it is detached, even when it records nothing. It is detached when
/// the last of these goes, and each capture holds one. Attaching again takes about 15 ms.
class KeepCupti {
 public:
  KeepCupti();
  KeepCupti(const KeepCupti&) = delete;
  KeepCupti& operator=(const KeepCupti&) = delete;
  ~KeepCupti();
};

/// Any call of the CUDA runtime, to detach in.
using CudaCall = void (*)();

/// Records kernels, copies and CUDA runtime calls while it lives. A process has one at a time.
class CuptiCapture {
 public:
  /// Throws Error, saying why, if CUPTI is missing or another profiler holds it.
  ///
  /// `own_program` promises that each graph that is made or launched now is destroyed before CUPTI
  /// is detached. In any other program, CUPTI stays attached once it has seen a graph.
  explicit CuptiCapture(CudaCall call = nullptr, bool own_program = false);
  CuptiCapture(const CuptiCapture&) = delete;
  CuptiCapture& operator=(const CuptiCapture&) = delete;
  ~CuptiCapture();

  /// The records since the last call. A running kernel holds back those after it, unless `forced`;
  /// then it comes once, without its end.
  [[nodiscard]] Activities so_far(bool forced) const;

  /// Call it once, when no kernel is running.
  Activities finish();

 private:
  [[nodiscard]] Activities take(Time asked) const;

  KeepCupti kept_;
  bool own_program_;
  bool open_ = true;
};

}  // namespace cagtp::trace
