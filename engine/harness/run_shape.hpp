#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp {

/// Where a traced run's time went: seconds = idle + tasks × task_seconds / at_once.
struct RunShape {
  double idle = 0;          // seconds in which no task ran
  double task_seconds = 0;  // the mean
  double at_once = 0;       // tasks, on average, while any ran
  std::uint64_t tasks = 0;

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
  std::mutex mutex_;
  std::vector<std::pair<trace::Time, trace::Time>> intervals_;
  bool whole_ = true;
};

/// One sentence on what most of the difference between two runs of the same tasks comes from.
std::string explain_difference(const std::string& faster_mode, const RunShape& faster,
                               const std::string& slower_mode, const RunShape& slower);

}  // namespace cagtp
