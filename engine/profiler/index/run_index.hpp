#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/profiler/argument_lists.hpp"
#include "engine/profiler/index/curve.hpp"
#include "engine/profiler/index/lane.hpp"
#include "engine/profiler/index/load.hpp"
#include "engine/profiler/index/summary.hpp"
#include "engine/profiler/index/tile_index.hpp"
#include "engine/profiler/keys.hpp"
#include "engine/profiler/processes.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// A worker on one SM. A worker that a relaunch moved to another SM has a lane on each.
struct WorkerLane {
  std::uint8_t device = 0;
  std::uint16_t sm = 0;
  std::uint16_t worker = 0;
  Lane<TaskRecord> tasks;
  Summary summary;         // of the first of `tasks`
  bool disturbed = false;  // a task came out of order, so the summary waits for the run's end
  std::vector<Time> load_by_kind;  // summed from Occupancy, so dropped records count too
};

/// An SM, or a CPU worker.
struct Unit {
  std::uint8_t device = 0;
  std::optional<std::uint16_t> sm;       // unknown for an unused SM where labels have gaps
  std::vector<const WorkerLane*> lanes;  // by worker; none if the run did not use it
};

/// Each span lies in the first row that is free when it starts.
using Track = std::vector<Lane<Span>>;

struct KindTotals {
  std::uint64_t tasks = 0;
  std::uint64_t failed = 0;
  std::uint64_t prologues = 0;  // that ran before what their tasks waited for had ended
  std::uint64_t kept = 0;       // tasks that found their data on the chip
  Time busy = 0;
  Time waited = 0;
  Time shortest = std::numeric_limits<Time>::max();
  Time longest = 0;
  Time longest_wait = 0;
  Curve running;  // from the run's origin

  /// Leaves `running` as it is.
  void count(const TaskRecord& task);
};

struct SpanName {
  std::string text;
  std::uint64_t spans = 0;
};

/// The records that a run has let go of, to stay within a bound.
struct Forgotten {
  Time until = 0;
  std::uint64_t records = 0;
};

/// One run, indexed as its events arrive. Pointers into it last until the next `add`.
class RunIndex {
 public:
  explicit RunIndex(RunBegin begin);

  void add(const Tasks& tasks);
  void add(const Spans& spans);
  void add(const Occupancy& occupancy);
  void add(const Gap& gap);
  void add(const Tiles& tiles);
  void add(const Lanes& lanes);
  void add(const Dependencies& dependencies);
  void add(const Counter& counter);
  void add(const RunEnd& end);

  /// Sorts in the records that came out of order. `add` does so at once, unless that has cost far
  /// more than the records justify: then some wait for further ones, for RunEnd or for this.
  void place_waiting();

  /// Lets go of about the older half of the records. Its tasks become a gap; totals stay.
  void forget_older_half();
  [[nodiscard]] const Forgotten& forgotten() const { return forgotten_; }

  [[nodiscard]] const RunBegin& begin() const { return begin_; }
  [[nodiscard]] const std::optional<RunEnd>& end() const { return end_; }
  [[nodiscard]] Time origin() const { return begin_.time; }
  /// The earliest and the latest time of anything in the run, counted from its origin.
  [[nodiscard]] Time first() const { return first_ - origin(); }
  [[nodiscard]] Time last() const { return last_ - origin(); }

  [[nodiscard]] std::uint64_t task_count() const { return task_count_; }
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }
  [[nodiscard]] std::uint64_t unknown_spans() const;
  /// Tasks, spans, worker loads, links, samples and tiles held: the measure of its memory.
  [[nodiscard]] std::uint64_t records() const {
    return task_count_ + other_records_ + (tiles_ ? tiles_->records() : 0);
  }

  [[nodiscard]] const std::vector<WorkerLane>& lanes() const { return lanes_; }
  /// Every SM of every device, used or not, by device and label.
  [[nodiscard]] std::vector<Unit> units() const;
  [[nodiscard]] const std::map<TrackKey, Track>& tracks() const { return tracks_; }
  [[nodiscard]] const std::vector<Gap>& gaps() const { return gaps_; }
  /// Whether records are missing anywhere in that time since the origin, both ends included.
  [[nodiscard]] bool has_gap(Time from, Time to) const;
  [[nodiscard]] const std::vector<Occupancy>& occupancy() const { return occupancy_; }
  [[nodiscard]] const std::vector<KindTotals>& kinds() const { return kinds_; }
  /// Null unless the run has a tile map.
  [[nodiscard]] const TileIndex* tiles() const { return tiles_ ? &*tiles_ : nullptr; }
  /// Tasks submitted and not yet ended, from the run's origin.
  [[nodiscard]] const Curve& queued() const { return queued_; }
  /// Null until a run with tasks has ended.
  [[nodiscard]] const Load* load() const { return load_ ? &*load_ : nullptr; }
  [[nodiscard]] const std::map<CounterKey, Steps>& counters() const { return counters_; }
  [[nodiscard]] const std::vector<Dependencies>& dependencies() const { return dependencies_; }

  [[nodiscard]] RunDevice device(std::size_t index) const;
  [[nodiscard]] std::string kind_name(std::size_t kind) const;
  /// For a span of this index; its `name` no longer refers to the event that brought it.
  [[nodiscard]] const std::string& name_of(const Span& span) const {
    return names_[span.name].text;
  }
  /// By Span::name.
  [[nodiscard]] const std::vector<SpanName>& span_names() const { return names_; }
  /// By Span::arguments, for a span of this index.
  [[nodiscard]] const ArgumentLists& arguments() const { return arguments_; }
  [[nodiscard]] const Processes& processes() const { return processes_; }
  /// Empty unless a Lanes event has named it.
  [[nodiscard]] std::string lane_name(const TrackKey& key) const;

  /// The neighbours of `task` in the order of start, id and worker, or null.
  [[nodiscard]] const TaskRecord* task_after(const TaskRecord& task) const;
  [[nodiscard]] const TaskRecord* task_before(const TaskRecord& task) const;

  /// Gives events from which an equal index can be built, numbered as `run` of `pass`.
  /// `before_end` is called where events that belong inside the run may be put.
  void replay(std::uint32_t run, std::uint32_t pass,
              const std::function<void(const Event&)>& consume,
              const std::function<void()>& before_end) const;

 private:
  struct Waiting {
    std::vector<TaskRecord> tasks;
    std::map<TrackKey, std::vector<Span>> spans;
    std::map<CounterKey, Counter> counters;
  };

  /// Is told of each event's records, and places those that wait if it can afford to.
  void earn(std::size_t records);
  void forget_unused_names_and_arguments();
  WorkerLane& lane_of(std::uint8_t device, std::uint16_t sm, std::uint16_t worker);
  std::uint32_t intern(const std::string& name);
  void cover(Time from, Time to);
  [[nodiscard]] Time median_end() const;

  RunBegin begin_;
  std::optional<RunEnd> end_;
  Time first_;
  Time last_;
  std::uint64_t task_count_ = 0;
  std::uint64_t other_records_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t timeless_spans_ = 0;
  std::vector<WorkerLane> lanes_;
  std::unordered_map<std::uint64_t, std::size_t> lane_numbers_;
  std::map<TrackKey, Track> tracks_;
  std::map<TrackKey, std::string> lane_names_;
  std::vector<SpanName> names_;
  std::unordered_map<std::string, std::uint32_t> name_numbers_;
  std::vector<std::uint32_t> free_names_;
  ArgumentLists arguments_;
  Processes processes_;
  std::vector<Gap> gaps_;
  std::vector<Occupancy> occupancy_;
  std::vector<KindTotals> kinds_;
  Curve queued_;
  std::optional<TileIndex> tiles_;
  std::optional<Load> load_;
  std::map<CounterKey, Steps> counters_;
  std::vector<Dependencies> dependencies_;
  Forgotten forgotten_;
  Waiting waiting_;
  std::int64_t credit_ = 0;  // steps that placing may still take
};

}  // namespace cagtp::trace
