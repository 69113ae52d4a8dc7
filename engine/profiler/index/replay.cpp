#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/profiler/index/run_index.hpp"
#include "engine/trace/detail/pieces.hpp"

namespace cagtp::trace {

void RunIndex::replay(std::uint32_t run, std::uint32_t pass,
                      const std::function<void(const Event&)>& consume,
                      const std::function<void()>& before_end) const {
  if (!waiting_.tasks.empty() || !waiting_.spans.empty() || !waiting_.counters.empty()) {
    RunIndex placed = *this;
    placed.place_waiting();
    return placed.replay(run, pass, consume, before_end);
  }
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
  Lanes lanes{.processes = processes_.all()};
  for (const auto& [key, name] : lane_names_) {
    lanes.names.push_back({key.category, key.device, key.lane, name, key.process});
  }
  if (lanes != Lanes{}) {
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
      merged.insert(merged.end(), part->tasks.items().begin(), part->tasks.items().end());
    }
    if (parts.size() > 1) {
      std::ranges::stable_sort(merged, {}, &TaskRecord::started);
    }
    for (const TaskRecord& task : merged) {
      tasks.records.push_back(task);
      if (tasks.records.size() == detail::records_an_event) {
        send(std::exchange(tasks, {}));
      }
    }
  }
  if (!tasks.records.empty()) {
    send(std::move(tasks));
  }

  Spans spans{.arguments = arguments_.all()};
  std::ranges::transform(names_, std::back_inserter(spans.names), &SpanName::text);
  const auto send_spans = [&] {
    if (!spans.spans.empty()) {
      send(detail::excerpt(spans, spans.spans));
      spans.spans.clear();
    }
  };
  for (const auto& [key, rows] : tracks_) {
    for (const Lane<Span>& row : rows) {
      for (const Span& span : row.items()) {
        spans.spans.push_back(span);
        if (spans.spans.size() == detail::records_an_event) {
          send_spans();
        }
      }
    }
  }
  send_spans();

  for (const auto& [key, steps] : counters_) {
    Counter counter = key.event();
    for (const Steps::Sample& sample : steps.samples()) {
      counter.times.push_back(sample.time);
      counter.values.push_back(sample.value);
      if (counter.times.size() == detail::records_an_event || &sample == &steps.samples().back()) {
        send(std::exchange(counter, key.event()));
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
