#include "engine/profiler/index/run_index.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <iterator>
#include <tuple>
#include <utility>

#include <malloc.h>

#include "engine/profiler/detail/lane_names.hpp"

namespace cagtp::trace {
namespace {

constexpr std::uint64_t large_run = 1'000'000;  // tasks
constexpr std::size_t worth_a_thread = 8192;    // records
constexpr std::size_t most_sms = 4096;

auto order(const TaskRecord& task) {
  return std::tuple{task.started, task.id, task.device, task.worker};
}

/// The records of some of the lanes. Two threads can each add a part without meeting.
struct Part {
  std::vector<std::pair<std::size_t, std::span<const TaskRecord>>> stretches;  // each of one lane
  std::vector<TaskRecord> late;  // their lanes had a task that starts later

  void add_to(std::vector<WorkerLane>& lanes) {
    for (const auto& [number, records] : stretches) {
      WorkerLane& lane = lanes[number];
      for (const TaskRecord& task : records) {
        if (!lane.tasks.items().empty() && task.started < lane.tasks.items().back().started) {
          late.push_back(task);
        } else {
          lane.tasks.insert(task);
        }
      }
      if (!lane.disturbed) {
        lane.summary.extend(lane.tasks.items());
      }
    }
  }
};

}  // namespace

void KindTotals::count(const TaskRecord& task) {
  const Time duration = task.ended - task.started;
  ++tasks;
  failed += (task.flags & TaskRecord::failed) != 0 ? 1 : 0;
  prologues += (task.flags & TaskRecord::prologue) != 0 ? 1 : 0;
  kept += (task.flags & TaskRecord::kept) != 0 ? 1 : 0;
  busy += duration;
  waited += std::max<Time>(task.started - task.submitted, 0);
  shortest = std::min(shortest, duration);
  longest = std::max(longest, duration);
  longest_wait = std::max(longest_wait, task.started - task.submitted);
}

RunIndex::RunIndex(RunBegin begin)
    : begin_(std::move(begin)), first_(begin_.time), last_(begin_.time) {}

void RunIndex::add(const Tasks& tasks) {
  std::array<Part, 16> parts;
  // A worker's records mostly come together.
  for (std::span rest{tasks.records}; !rest.empty();) {
    const TaskRecord& first = rest.front();
    const auto end = std::ranges::find_if(rest, [&](const TaskRecord& task) {
      return std::tie(task.device, task.sm, task.worker) !=
             std::tie(first.device, first.sm, first.worker);
    });
    const WorkerLane& lane = lane_of(first.device, first.sm, first.worker);
    const auto number = static_cast<std::size_t>(&lane - lanes_.data());
    parts.at(number % parts.size()).stretches.emplace_back(number, std::span{rest.begin(), end});
    rest = {end, rest.end()};
  }
  std::atomic<std::size_t> next = 0;
  const auto add_parts = [&] {
    for (std::size_t mine = next++; mine < parts.size(); mine = next++) {
      parts.at(mine).add_to(lanes_);
    }
  };
  auto helper = std::async(
      tasks.records.size() >= worth_a_thread ? std::launch::async : std::launch::deferred,
      add_parts);

  for (const TaskRecord& task : tasks.records) {
    if (tiles_) {
      tiles_->add(task);
    }
    cover(task.started, task.ended);
    queued_.add(task.submitted - origin(), task.ended - origin());

    if (task.kind >= kinds_.size()) {
      kinds_.resize(task.kind + std::size_t{1});
    }
    KindTotals& kind = kinds_[task.kind];
    kind.count(task);
    kind.running.add(task.started - origin(), task.ended - origin());
  }
  add_parts();
  helper.get();
  for (const Part& part : parts) {
    waiting_.tasks.insert(waiting_.tasks.end(), part.late.begin(), part.late.end());
  }
  task_count_ += tasks.records.size();
  earn(tasks.records.size());
}

void RunIndex::add(const Spans& spans) {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(spans.names.size());
  for (const std::string& name : spans.names) {
    numbers.push_back(intern(name));
  }
  const std::vector<std::uint32_t> lists = arguments_.numbers(spans);
  for (Span span : spans.spans) {
    if (span.started == 0 && span.ended == 0) {
      ++timeless_spans_;
      continue;
    }
    span.name = span.name < numbers.size() ? numbers[span.name] : intern("unnamed");
    span.arguments = span.arguments < lists.size() ? lists[span.arguments] : 0;
    ++names_[span.name].spans;
    cover(span.started, span.ended);
    waiting_.spans[track_key(span)].push_back(span);
    ++other_records_;
  }
  earn(spans.spans.size());
}

void RunIndex::add(const Occupancy& occupancy) {
  for (const WorkerLoad& load : occupancy.workers) {
    std::vector<Time>& by_kind = lane_of(load.device, load.sm, load.worker).load_by_kind;
    by_kind.resize(std::max(by_kind.size(), load.kind + std::size_t{1}));
    by_kind[load.kind] += load.busy;
  }
  last_ = std::max(last_, occupancy.to);
  other_records_ += occupancy.workers.size() + 1;
  occupancy_.push_back(occupancy);
}

void RunIndex::add(const Gap& gap) {
  gaps_.push_back(gap);
  dropped_ += gap.dropped;
  last_ = std::max(last_, gap.to);
}

void RunIndex::add(const Tiles& tiles) {
  if (tiles.rows == 0 || tiles.columns == 0) {
    tiles_.reset();
    return;
  }
  if (tiles_ && tiles_->tiles() == tiles) {
    return;
  }
  place_waiting();
  TileIndex& index = tiles_.emplace(tiles);
  for (const WorkerLane& lane : lanes_) {
    for (const TaskRecord& task : lane.tasks.items()) {
      index.add(task);
    }
  }
}

void RunIndex::add(const Lanes& lanes) {
  for (const LaneName& lane : lanes.names) {
    lane_names_[track_key(lane)] = lane.name;
  }
  processes_.add(lanes.processes);
}

void RunIndex::add(const Dependencies& dependencies) {
  dependencies_.push_back(dependencies);
  other_records_ += dependencies.links.size() + 1;
}

void RunIndex::add(const Counter& counter) {
  Counter& waiting = waiting_.counters[counter_key(counter)];
  const std::size_t count = std::min(counter.times.size(), counter.values.size());
  std::copy_n(counter.times.begin(), count, std::back_inserter(waiting.times));
  std::copy_n(counter.values.begin(), count, std::back_inserter(waiting.values));
  earn(count);
}

void RunIndex::add(const RunEnd& end) {
  place_waiting();
  end_ = end;
  last_ = std::max(last_, end.time);
  for (WorkerLane& lane : lanes_) {
    lane.tasks.shrink_to_fit();
    lane.summary.finish(lane.tasks.items());
  }
  // Memory peaks here, so what the events took on their way goes back before more is taken.
  const auto trim = [&] {
    if (task_count_ >= large_run) {
      malloc_trim(0);
    }
  };
  trim();
  if (task_count_ > 0) {
    load_ = measure_load(*this);
  }
  trim();
}

std::uint64_t RunIndex::unknown_spans() const {
  return timeless_spans_ + (end_ ? end_->unknown_spans : 0);
}

bool RunIndex::has_gap(Time from, Time to) const {
  return std::ranges::any_of(
      gaps_, [&](const Gap& gap) { return gap.from <= origin() + to && origin() + from < gap.to; });
}

std::vector<Unit> RunIndex::units() const {
  using Used = std::map<std::uint16_t, std::vector<const WorkerLane*>>;
  std::vector<Used> devices(std::min<std::size_t>(begin_.devices.size(), 256));
  for (const WorkerLane& lane : lanes_) {
    devices.resize(std::max(devices.size(), lane.device + std::size_t{1}));
    devices[lane.device][lane.sm].push_back(&lane);
  }

  std::vector<Unit> result;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    Used& used = devices[index];
    const auto number = static_cast<std::uint8_t>(index);
    const std::size_t sms = std::min<std::size_t>(device(index).sms, most_sms);
    if (used.empty() || used.rbegin()->first < sms) {
      for (std::size_t sm = 0; sm < sms; ++sm) {
        used.try_emplace(static_cast<std::uint16_t>(sm));
      }
    }
    for (auto& [sm, workers] : used) {
      std::ranges::sort(workers, {}, &WorkerLane::worker);
      result.push_back({number, sm, std::move(workers)});
    }
    for (std::size_t count = used.size(); count < sms; ++count) {
      result.push_back({.device = number});
    }
  }
  return result;
}

RunDevice RunIndex::device(std::size_t index) const {
  return index < begin_.devices.size() ? begin_.devices[index] : RunDevice{};
}

std::string RunIndex::kind_name(std::size_t kind) const { return detail::kind_name(begin_, kind); }

std::string RunIndex::lane_name(const TrackKey& key) const {
  const auto found = lane_names_.find(key);
  return found != lane_names_.end() ? found->second : std::string{};
}

const TaskRecord* RunIndex::task_after(const TaskRecord& task) const {
  const TaskRecord* best = nullptr;
  for (const WorkerLane& lane : lanes_) {
    for (const TaskRecord& other :
         lane.tasks.items().subspan(lane.tasks.first_starting_from(task.started))) {
      if (best != nullptr && other.started > best->started) {
        break;
      }
      if (order(other) > order(task) && (best == nullptr || order(other) < order(*best))) {
        best = &other;
      }
    }
  }
  return best;
}

const TaskRecord* RunIndex::task_before(const TaskRecord& task) const {
  const TaskRecord* best = nullptr;
  for (const WorkerLane& lane : lanes_) {
    for (std::size_t end = lane.tasks.first_starting_from(task.started + 1); end > 0; --end) {
      const TaskRecord& other = lane.tasks.items()[end - 1];
      if (best != nullptr && other.started < best->started) {
        break;
      }
      if (order(other) < order(task) && (best == nullptr || order(other) > order(*best))) {
        best = &other;
      }
    }
  }
  return best;
}

WorkerLane& RunIndex::lane_of(std::uint8_t device, std::uint16_t sm, std::uint16_t worker) {
  const std::uint64_t key = std::uint64_t{device} << 32U | std::uint64_t{sm} << 16U | worker;
  const auto [place, added] = lane_numbers_.try_emplace(key, lanes_.size());
  if (added) {
    lanes_.push_back({.device = device, .sm = sm, .worker = worker});
  }
  return lanes_[place->second];
}

std::uint32_t RunIndex::intern(const std::string& name) {
  const auto number =
      free_names_.empty() ? static_cast<std::uint32_t>(names_.size()) : free_names_.back();
  const auto [place, added] = name_numbers_.try_emplace(name, number);
  if (added && free_names_.empty()) {
    names_.push_back({name});
  } else if (added) {
    names_[number] = {name};
    free_names_.pop_back();
  }
  return place->second;
}

void RunIndex::cover(Time from, Time to) {
  first_ = std::min(first_, from);
  last_ = std::max(last_, to);
}

}  // namespace cagtp::trace
