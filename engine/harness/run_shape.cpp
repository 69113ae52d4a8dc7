#include "engine/harness/run_shape.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/harness/trial_runner.hpp"
#include "engine/pool/overflow.hpp"

namespace cagtp {
namespace {

constexpr std::size_t most_tasks = 4'000'000;

std::string tasks_text(double count) { return fmt::format("{:.{}f}", count, count < 10 ? 1 : 0); }

}  // namespace

void ShapeSink::send(trace::Event event) {
  const std::lock_guard lock{mutex_};
  whole_ = whole_ && !std::holds_alternative<trace::Gap>(event) && tasks_.size() < most_tasks;
  if (const auto* tasks = std::get_if<trace::Tasks>(&event); tasks != nullptr && whole_) {
    tasks_.insert(tasks_.end(), tasks->records.begin(), tasks->records.end());
  } else if (const auto* spans = std::get_if<trace::Spans>(&event)) {
    for (const trace::Span& span : spans->spans) {
      if (spans->names.at(span.name) == overflow_span) {
        overflow_ = {overflow_ ? overflow_->first : span.started, span.ended};
      }
    }
  }
}

RunShape ShapeSink::shape(double seconds) {
  const std::lock_guard lock{mutex_};
  std::ranges::sort(tasks_, {}, &trace::TaskRecord::started);
  trace::Time summed = 0;
  trace::Time longest = 0;
  trace::Time covered = 0;
  trace::Time reached = INT64_MIN;
  for (const trace::TaskRecord& task : tasks_) {
    summed += task.ended - task.started;
    longest = std::max(longest, task.ended - task.started);
    covered += std::max<trace::Time>(task.ended - std::max(task.started, reached), 0);
    reached = std::max(reached, task.ended);
  }
  if (!whole_ || covered == 0) {
    return {};
  }
  RunShape shape{
      .idle = std::max(seconds - static_cast<double>(covered) * 1e-9, 0.0),
      .task_seconds = static_cast<double>(summed) * 1e-9 / static_cast<double>(tasks_.size()),
      .longest_task = static_cast<double>(longest) * 1e-9,
      .at_once = static_cast<double>(summed) / static_cast<double>(covered),
      .tasks = tasks_.size(),
      .overflow = overflow_ ? static_cast<double>(overflow_->second - overflow_->first) * 1e-9 : 0};
  add_hand_overs(shape);
  return shape;
}

void ShapeSink::add_hand_overs(RunShape& shape) {
  std::map<std::pair<int, int>, trace::Time> free_since;  // by device and worker
  std::vector<double> pauses;
  std::vector<double> to_slots;
  double preloaded = 0;
  for (const trace::TaskRecord& task : tasks_) {
    const bool slotted = task.filled() != 0;
    if (slotted) {
      to_slots.push_back(static_cast<double>(task.filled() - task.submitted));
    }
    const auto [worker, first] = free_since.try_emplace({task.device, task.worker});
    if (!first && task.submitted < worker->second) {
      pauses.push_back(static_cast<double>(task.started - worker->second));
      preloaded += slotted && task.filled() < worker->second ? 1 : 0;
    }
    worker->second = task.ended;
  }
  if (2 * pauses.size() > tasks_.size()) {
    shape.preloaded = preloaded / static_cast<double>(pauses.size());
    shape.between = median(std::move(pauses)) * 1e-9;
  }
  if (!to_slots.empty()) {
    shape.to_slot = median(std::move(to_slots)) * 1e-9;
  }
}

std::string explain_overflow(const std::string& mode, const RunShape& shape) {
  if (shape.overflow < shape.seconds() / 4) {
    return "";
  }
  return fmt::format(
      "The queue of {} overflows, and the rest goes through the host, which is slow. Raise "
      "queue-capacity towards its {} tasks.",
      mode, units::count(shape.tasks));
}

std::string explain_difference(const std::string& faster_mode, const RunShape& faster,
                               const std::string& slower_mode, const RunShape& slower) {
  if (slower.seconds() <= faster.seconds()) {
    return "Their traced runs end in the other order, so the traces do not show why.";
  }
  const double enough = (slower.seconds() - faster.seconds()) / 2;
  if (slower.idle - faster.idle >= enough) {
    return fmt::format("In their traces, no task is running for {} in {}, against {} in {}.",
                       units::duration(slower.idle), slower_mode, units::duration(faster.idle),
                       faster_mode);
  }
  if (slower.longest_task - faster.longest_task >= enough &&
      slower.longest_task > 2 * slower.task_seconds) {
    return fmt::format("In their traces, the longest task takes {} in {}, against {} in {}.",
                       units::duration(slower.longest_task), slower_mode,
                       units::duration(faster.longest_task), faster_mode);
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

std::string explain_variants(const std::string& faster_mode, const RunShape& faster,
                             const std::string& slower_mode, const RunShape& slower) {
  // What each task of a worker must save to make up half of the difference.
  const double enough = (slower.seconds() - faster.seconds()) / 2 * faster.at_once /
                        static_cast<double>(faster.tasks);
  const auto explains = [enough](std::optional<double> less, std::optional<double> more) {
    return enough > 0 && less && more && *more - *less >= enough;
  };
  if (explains(faster.between, slower.between)) {
    return fmt::format("In their traces, {} saves {} between two tasks of a worker{}.", faster_mode,
                       units::duration(slower.between.value_or(0) - faster.between.value_or(0)),
                       faster.preloaded > 0.5 && slower.preloaded < 0.5
                           ? ", because the next is already in its slot"
                       : !faster.to_slot && slower.to_slot
                           ? ", because the worker does not wait for the host"
                           : "");
  }
  if (!faster.between && !slower.between && explains(faster.to_slot, slower.to_slot)) {
    return fmt::format("In their traces, a task reaches its slot after {} in {}, against {} in {}.",
                       units::duration(faster.to_slot.value_or(0)), faster_mode,
                       units::duration(slower.to_slot.value_or(0)), slower_mode);
  }
  return explain_difference(faster_mode, faster, slower_mode, slower);
}

}  // namespace cagtp
