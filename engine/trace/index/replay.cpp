#include <algorithm>
#include <utility>

#include "engine/trace/index/run_index.hpp"

namespace cagtp::trace {
namespace {

constexpr std::size_t records_per_event = 32768;

}  // namespace

void RunIndex::replay(std::uint32_t run, std::uint32_t pass,
                      const std::function<void(const Event&)>& consume,
                      const std::function<void()>& before_end) const {
  const auto send = [&](auto event) {
    event.run = run;
    consume(Event{std::move(event)});
  };
  RunBegin header = begin_;
  header.pass = pass;
  send(std::move(header));
  if (tiles_) {
    send(tiles_->tiles());
  }
  if (!lane_names_.empty()) {
    Lanes lanes;
    for (const auto& [key, name] : lane_names_) {
      lanes.names.push_back({key.category, key.device, key.lane, name});
    }
    send(std::move(lanes));
  }
  std::ranges::for_each(dependencies_, send);

  // A worker's records must stay in order, also where it has a lane on several SMs.
  std::map<std::pair<std::uint8_t, std::uint16_t>, std::vector<const WorkerLane*>> workers;
  for (const WorkerLane& lane : lanes_) {
    workers[{lane.device, lane.worker}].push_back(&lane);
  }
  Tasks tasks;
  for (const auto& [key, parts] : workers) {
    std::vector<TaskRecord> merged;
    for (const WorkerLane* part : parts) {
      const auto items = part->tasks.items();
      const auto middle = merged.insert(merged.end(), items.begin(), items.end());
      std::ranges::inplace_merge(merged, middle, {}, &TaskRecord::started);
    }
    for (const TaskRecord& task : merged) {
      tasks.records.push_back(task);
      if (tasks.records.size() == records_per_event) {
        send(std::exchange(tasks, {}));
      }
    }
  }
  if (!tasks.records.empty()) {
    send(std::move(tasks));
  }

  // Each event names only its own spans, since a trace may have as many names as spans.
  Spans spans;
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  for (const auto& [key, rows] : tracks_) {
    for (const Lane<Span>& row : rows) {
      for (Span span : row.items()) {
        const auto [number, added] = numbers.try_emplace(span.name, spans.names.size());
        if (added) {
          spans.names.push_back(name_of(span));
        }
        span.name = number->second;
        spans.spans.push_back(span);
        if (spans.spans.size() == records_per_event) {
          send(std::exchange(spans, {}));
          numbers.clear();
        }
      }
    }
  }
  if (!spans.spans.empty()) {
    send(std::move(spans));
  }

  for (const auto& [name, steps] : counters_) {
    Counter counter{.name = name};
    for (const Steps::Sample& sample : steps.samples()) {
      counter.times.push_back(sample.time);
      counter.values.push_back(sample.value);
      if (counter.times.size() == records_per_event || &sample == &steps.samples().back()) {
        send(std::exchange(counter, {.name = name}));
      }
    }
  }

  std::ranges::for_each(occupancy_, send);
  std::ranges::for_each(gaps_, send);
  before_end();
  if (end_) {
    RunEnd footer = *end_;
    footer.unknown_spans = unknown_spans();
    send(footer);
  }
}

}  // namespace cagtp::trace
