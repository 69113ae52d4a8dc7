#include "engine/harness/run_shape.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/units.hpp"

namespace cagtp {
namespace {

constexpr std::size_t most_intervals = 16'000'000;

std::string tasks_text(double count) { return fmt::format("{:.{}f}", count, count < 10 ? 1 : 0); }

}  // namespace

void ShapeSink::send(trace::Event event) {
  const std::lock_guard lock{mutex_};
  whole_ =
      whole_ && !std::holds_alternative<trace::Gap>(event) && intervals_.size() < most_intervals;
  if (const auto* tasks = std::get_if<trace::Tasks>(&event); tasks != nullptr && whole_) {
    for (const trace::TaskRecord& task : tasks->records) {
      intervals_.emplace_back(task.started, task.ended);
    }
  }
}

RunShape ShapeSink::shape(double seconds) {
  const std::lock_guard lock{mutex_};
  std::ranges::sort(intervals_);
  trace::Time summed = 0;
  trace::Time covered = 0;
  trace::Time reached = INT64_MIN;
  for (const auto& [started, ended] : intervals_) {
    summed += ended - started;
    covered += std::max<trace::Time>(ended - std::max(started, reached), 0);
    reached = std::max(reached, ended);
  }
  if (!whole_ || covered == 0) {
    return {};
  }
  return {
      .idle = std::max(seconds - static_cast<double>(covered) * 1e-9, 0.0),
      .task_seconds = static_cast<double>(summed) * 1e-9 / static_cast<double>(intervals_.size()),
      .at_once = static_cast<double>(summed) / static_cast<double>(covered),
      .tasks = intervals_.size()};
}

std::string explain_difference(const std::string& faster_mode, const RunShape& faster,
                               const std::string& slower_mode, const RunShape& slower) {
  if (slower.seconds() <= faster.seconds()) {
    return "Their traced runs end in the other order, so the traces do not show why.";
  }
  const double idle = slower.idle - faster.idle;
  if (idle >= (slower.seconds() - faster.seconds()) / 2) {
    return fmt::format("In their traces, no task is running for {} in {}, against {} in {}.",
                       units::duration(slower.idle), slower_mode, units::duration(faster.idle),
                       faster_mode);
  }
  if (slower.task_seconds / faster.task_seconds >= faster.at_once / slower.at_once) {
    return fmt::format(
        "In their traces, a task takes {} in {}, against {} in {}, with {} and {} running at once.",
        units::duration(slower.task_seconds), slower_mode, units::duration(faster.task_seconds),
        faster_mode, tasks_text(slower.at_once), tasks_text(faster.at_once));
  }
  return fmt::format("In their traces, {} keeps {} tasks running at once, against {} in {}.",
                     slower_mode, tasks_text(slower.at_once), tasks_text(faster.at_once),
                     faster_mode);
}

}  // namespace cagtp
