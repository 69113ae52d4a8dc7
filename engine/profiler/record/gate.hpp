#pragma once

#include <mutex>

#include "engine/profiler/record/options.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// Knows when a process is being captured, and tells the recorder at once, which is what leaves the
/// rest out. Any thread may call it.
class Gate {
 public:
  Gate(const RecordOptions& options, Sink& recorder);

  /// The trigger begins or ends. Ranges nest; a second cudaProfilerStart changes nothing.
  void enter(Time time);
  void leave(Time time);

  [[nodiscard]] bool is_open(Time time) const;

 private:
  void announce();

  RecordOptions options_;
  Sink& recorder_;
  mutable std::mutex mutex_;
  int depth_ = 0;
  Time from_ = 0;  // the latest window
  Time to_ = 0;
  Time deadline_ = 0;  // 0 until a capture has begun
};

}  // namespace cagtp::trace::detail
