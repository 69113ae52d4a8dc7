#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/index/run_index.hpp"

namespace cagtp::trace {
namespace {

// Placing a record takes a step for each later one. Records pay for those steps as they arrive,
// so a run costs n log n in whatever order it comes.
constexpr std::int64_t steps_a_record = 16;
constexpr std::int64_t steps_an_event = 256;

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

// Each of these returns its steps.

std::int64_t place(WorkerLane& lane, std::vector<TaskRecord> tasks) {
  const Time earliest = std::ranges::min(tasks, {}, &TaskRecord::started).started;
  if (lane.tasks.first_starting_from(earliest) < lane.summary.size()) {
    lane.summary = {};
    lane.disturbed = true;
  }
  lane.tasks.take_from(earliest, tasks);
  std::ranges::stable_sort(tasks, {}, &TaskRecord::started);
  for (const TaskRecord& task : tasks) {
    lane.tasks.insert(task);
  }
  if (!lane.disturbed) {
    lane.summary.extend(lane.tasks.items());
  }
  return std::ssize(tasks);
}

/// Only the spans that start after the earliest new one are packed again, which gives the same
/// rows as packing all of them afresh.
std::int64_t place(Track& rows, std::vector<Span> spans) {
  const Time earliest = std::ranges::min(spans, {}, &Span::started).started;
  LeastFirst<std::pair<Time, std::size_t>> busy;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].take_from(earliest, spans);
    const auto kept = rows[row].items();
    busy.emplace(kept.empty() ? detail::earliest : kept.back().ended, row);
  }
  // Of two spans that start together, the longer encloses the other and goes above it.
  std::ranges::stable_sort(spans, [](const Span& a, const Span& b) {
    return std::tie(a.started, b.ended) < std::tie(b.started, a.ended);
  });
  LeastFirst<std::size_t> free;
  for (const Span& span : spans) {
    for (; !busy.empty() && busy.top().first <= span.started; busy.pop()) {
      free.push(busy.top().second);
    }
    if (free.empty()) {
      free.push(rows.size());
      rows.emplace_back();
    }
    rows[free.top()].insert(span);
    busy.emplace(span.ended, free.top());
    free.pop();
  }
  return std::ssize(rows) + std::ssize(spans);
}

std::int64_t place(Steps& steps, const Counter& counter) {
  if (counter.times.empty()) {
    return 0;
  }
  steps.add(counter.times, counter.values);
  const auto samples = steps.samples();
  return samples.end() - std::ranges::upper_bound(samples, std::ranges::min(counter.times), {},
                                                  &Steps::Sample::time);
}

}  // namespace

void RunIndex::earn(std::size_t records) {
  credit_ += steps_an_event + steps_a_record * static_cast<std::int64_t>(records);
  if (credit_ > 0) {
    place_waiting();
  }
}

void RunIndex::place_waiting() {
  Waiting waiting = std::exchange(waiting_, {});
  std::map<WorkerLane*, std::vector<TaskRecord>> by_lane;
  for (const TaskRecord& task : waiting.tasks) {
    by_lane[&lane_of(task.device, task.sm, task.worker)].push_back(task);
  }
  for (auto& [lane, tasks] : by_lane) {
    credit_ -= place(*lane, std::move(tasks));
  }
  for (auto& [key, spans] : waiting.spans) {
    credit_ -= place(tracks_[key], std::move(spans));
  }
  for (const auto& [key, counter] : waiting.counters) {
    Steps& steps = counters_[key];
    other_records_ -= steps.samples().size();
    credit_ -= place(steps, counter);
    other_records_ += steps.samples().size();
    if (!steps.samples().empty()) {
      cover(steps.samples().front().time, steps.samples().back().time);
    }
  }
}

}  // namespace cagtp::trace
