#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp {

/// Where a traced run's time went: seconds = idle + tasks × task_seconds / at_once.
struct RunShape {
  double idle = 0;          // seconds in which no task ran
  double task_seconds = 0;  // the mean
  double longest_task = 0;
  double at_once = 0;  // tasks, on average, while any ran
  std::uint64_t tasks = 0;
  /// The median pause between two tasks of one worker. Only where most tasks were free to run
  /// before their worker was, since a worker with nothing to do says nothing of the hand-over.
  std::optional<double> between;
  double preloaded = 0;  // the share of those that were in a slot before their worker was free
  std::optional<double> to_slot;  // the median from being free to run; only where there are slots
  // Seconds from the first to the last time that the host passed on the device queue's overflow.
  double overflow = 0;

  [[nodiscard]] double seconds() const {
    return idle + static_cast<double>(tasks) * task_seconds / at_once;
  }
};

/// Gathers the shape of one run.
class ShapeSink final : public trace::Sink {
 public:
  void send(trace::Event event) override;

  /// Of a run that took `seconds`. It has no tasks if any record was lost.
  [[nodiscard]] RunShape shape(double seconds);

 private:
  void add_hand_overs(RunShape& shape);

  std::mutex mutex_;
  std::vector<trace::TaskRecord> tasks_;
  std::optional<std::pair<trace::Time, trace::Time>> overflow_;  // its extent
  bool whole_ = true;
};

/// That the queue overflowed, and the remedy, if that lasted for much of the run. Else empty.
std::string explain_overflow(const std::string& mode, const RunShape& shape);

/// One sentence on what most of the difference between two runs of the same tasks comes from.
std::string explain_difference(const std::string& faster_mode, const RunShape& faster,
                               const std::string& slower_mode, const RunShape& slower);

/// The same for two variants of the pool, which differ first in how a task reaches its worker.
std::string explain_variants(const std::string& faster_mode, const RunShape& faster,
                             const std::string& slower_mode, const RunShape& slower);

}  // namespace cagtp
