#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/profiler/argument_lists.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/export/format.hpp"
#include "engine/profiler/export/kernel_operators.hpp"
#include "engine/profiler/processes.hpp"

namespace cagtp::trace::detail {
namespace {

/// Spans are placed in the order of their starts, so they wait until their run ends or this many
/// have arrived.
constexpr std::size_t most_waiting_spans = std::size_t{1} << 22;

/// A kernel within the range may have been launched before it.
constexpr std::size_t most_before = std::size_t{1} << 18;

/// A lane's first rows are tried in turn. Beyond them only the one that is free soonest is, which
/// keeps the cost linear however many spans overlap.
constexpr std::size_t nesting_rows = 64;

/// A thread is the same whichever device it was working for.
TrackKey row_key(TrackKey key) {
  key.device = on_device(key.category) ? key.device : 0;
  return key;
}

/// One row of spans. Viewers draw spans that nest on one row, but not those that partly overlap.
struct Row {
  int track = 0;
  Time last_start = earliest;
  std::uint64_t block = 0;      // marks nest only in those of their own block
  std::vector<Time> open_ends;  // of the spans around `last_start`, outermost first

  bool try_place(const Span& span) {
    const std::uint64_t owner = on_sm(span.category) ? span.bytes : 0;
    const auto closed = std::ranges::lower_bound(open_ends, span.started, std::greater{});
    if (span.started < last_start ||
        (closed != open_ends.begin() && (span.ended > closed[-1] || owner != block))) {
      return false;
    }
    open_ends.erase(closed, open_ends.end());
    open_ends.push_back(span.ended);
    last_start = span.started;
    block = owner;
    return true;
  }
};

struct Rows {
  std::vector<Row> nesting;
  std::multimap<Time, int> further;  // tracks by the end of their last span
};

struct Run {
  Process process;
  bool open = true;
  std::vector<std::uint32_t> kinds;  // their names' numbers
  std::unordered_map<std::uint64_t, int> worker_tracks;
  std::map<TrackKey, Rows> rows;
  std::map<TrackKey, std::string> labels;
  Processes processes;
  std::map<CounterKey, std::string> counter_titles;
  std::set<std::string> titles_taken;
  std::vector<Span> waiting;
  std::vector<Span> before;  // the latest calls and operators that precede the range

  /// A device is named only where there are several.
  [[nodiscard]] std::string prefix(std::uint8_t device) const {
    const auto& devices = process.begin.devices;
    return devices.size() > 1 && device < devices.size() ? devices[device].id + " · " : "";
  }

  [[nodiscard]] std::string track_name(const TaskRecord& task) const {
    if (process.on_gpu(task.device)) {
      return fmt::format("{}SM {} · worker {}", prefix(task.device), task.sm, task.worker);
    }
    const bool cpu = task.device < process.begin.devices.size() && !process.begin.cycles;
    return fmt::format("{}{} {}", prefix(task.device), cpu ? "CPU worker" : "Worker", task.worker);
  }

  [[nodiscard]] std::uint16_t owner_of(std::uint8_t device) const {
    return device < process.begin.devices.size() ? process.begin.devices[device].process : 0;
  }

  /// Viewers tell counters apart by their titles alone.
  const std::string& title_of(const CounterKey& key) {
    const auto [entry, fresh] = counter_titles.try_emplace(key);
    if (fresh) {
      entry->second = counter_title(key, process.begin, processes);
      while (!titles_taken.insert(entry->second).second) {
        entry->second += fmt::format(" ({})", counter_titles.size());
      }
    }
    return entry->second;
  }
};

class Layout {
 public:
  Layout(const ExportRange& range, Format& format) : range_(range), format_(format) {}

  void operator()(const auto& /*event*/) {}

  void operator()(const RunBegin& begin) { run_of(begin.run, &begin); }

  void operator()(const Tasks& tasks) {
    Run& run = run_of(tasks.run);
    for (const TaskRecord& task : tasks.records) {
      if (run.process.reaches(task.started, task.ended)) {
        place(run, task);
      } else if (run.process.reaches(task.submitted, task.ended)) {
        format_.add_waiting(run.process, task);
      }
    }
  }

  void operator()(const Spans& spans) {
    Run& run = run_of(spans.run);
    std::vector<std::uint32_t> numbers;
    numbers.reserve(spans.names.size());
    for (const std::string& name : spans.names) {
      numbers.push_back(names_.number(name));
    }
    const std::vector<std::uint32_t> lists = arguments_.numbers(spans);
    for (Span span : spans.spans) {
      span.arguments = lists.at(span.arguments);
      span.name = numbers.at(span.name);
      span.ended = std::max(span.started, span.ended);
      if (run.process.reaches(span.started, span.ended)) {
        run.waiting.push_back(span);
      } else if (span.ended < run.process.range.from &&
                 tells_operator(span, arguments_[span.arguments])) {
        run.before.push_back(span);
      }
    }
    if (run.before.size() >= most_before) {
      const auto middle = run.before.begin() + std::ssize(run.before) / 2;
      std::ranges::nth_element(run.before, middle, std::greater{}, &Span::ended);
      run.before.erase(middle, run.before.end());
    }
    if (run.waiting.size() >= most_waiting_spans) {
      make_room(run);
    }
  }

  void operator()(const Lanes& lanes) {
    Run& run = run_of(lanes.run);
    for (const LaneName& lane : lanes.names) {
      run.labels[row_key(track_key(lane))] = lane.name;
    }
    if (!lanes.processes.empty()) {
      run.processes.add(lanes.processes);
      format_.add(run.process, lanes.processes);
    }
  }

  /// A sample from before the range holds at its start.
  void operator()(const Counter& counter) {
    Run& run = run_of(counter.run);
    const Process& process = run.process;
    const CounterKey key = counter_key(counter);
    Counter kept = key.event();
    for (std::size_t i = 0; i < counter.times.size(); ++i) {
      const bool last = i + 1 == counter.times.size();
      if (counter.times[i] <= process.range.to &&
          (last || counter.times[i + 1] > process.range.from)) {
        kept.times.push_back(std::max(counter.times[i], process.range.from));
        kept.values.push_back(counter.values.at(i));
      }
    }
    format_.add(process, run.title_of(key), kept);
  }

  void operator()(const Dependencies& dependencies) {
    format_.add(run_of(dependencies.run).process, dependencies);
  }

  void operator()(const Gap& gap) {
    if (const Process& process = run_of(gap.run).process; process.reaches(gap.from, gap.to)) {
      format_.add(process, gap);
    }
  }

  void operator()(const RunEnd& end) { close(run_of(end.run), &end); }

  std::uint64_t finish() {
    for (auto& [id, run] : runs_) {
      if (run.open) {
        close(run, nullptr);
      }
    }
    format_.finish();
    return slices_;
  }

 private:
  Run& run_of(std::uint32_t id, const RunBegin* begin = nullptr) {
    const auto [entry, fresh] = runs_.try_emplace(id);
    Run& run = entry->second;
    run.open = true;
    if (!fresh) {
      return run;
    }
    Process& process = run.process;
    process = {.id = ++last_id_, .name = fmt::format("run {}", id), .begin = {.run = id}};
    if (begin != nullptr) {
      process.begin = *begin;
      process.begun = true;
      process.name = fmt::format("{} · {} · {}{}", begin->experiment, begin->mode, process.name,
                                 begin->cycles ? " · simulated: 1 ns stands for 1 cycle" : "");
    }
    process.range = {range_.from == earliest ? earliest : plus(process.begin.time, range_.from),
                     range_.to == latest ? latest : plus(process.begin.time, range_.to)};
    format_.add(process);
    return run;
  }

  void close(Run& run, const RunEnd* end) {
    place_waiting(run);
    format_.close(run.process, end);
    run = {.process = run.process, .open = false};
  }

  Name name(std::uint32_t number) const { return {number, names_[number]}; }

  void place(Run& run, const TaskRecord& task) {
    const int unit = task.device << 16 | (run.process.on_gpu(task.device) ? task.sm : task.worker);
    int& track = run.worker_tracks[static_cast<std::uint64_t>(unit) << 16 | task.worker];
    if (track == 0) {
      track = ++last_id_;
      format_.add(run.process, Track{.id = track,
                                     .name = run.track_name(task) +
                                             run.processes.suffix(run.owner_of(task.device)),
                                     .order = std::ssize(categories) + unit,
                                     .device = task.device,
                                     .lane = task.worker});
    }
    for (std::size_t kind = run.kinds.size(); kind <= task.kind; ++kind) {
      run.kinds.push_back(names_.number(kind_name(run.process.begin, kind)));
    }
    format_.add(run.process, track, name(run.kinds[task.kind]), task);
    ++slices_;
  }

  int new_track(Run& run, const TrackKey& key, std::size_t earlier_rows) {
    const auto [category, device, lane, process] = key;
    Track track{.id = ++last_id_,
                .name = run.labels[key],
                .order = static_cast<int>(category),
                .device = device,
                .lane = lane,
                .category = category,
                .process = process,
                .label = earlier_rows == 0 ? run.labels[key] : ""};
    if (track.name.empty()) {
      track.name = (on_device(category) ? run.prefix(device) : "") + lane_name(category, lane);
    }
    track.name += run.processes.suffix(process);
    if (earlier_rows != 0) {
      track.name += fmt::format(" ({})", earlier_rows + 1);
    }
    if (on_device(category) && !on_stream(category)) {
      track.order += (device << 16) + std::min(lane, 0xFFFFU);
    } else {
      // The threads and streams of a process lie together, and all of them above the SMs.
      track.order -=
          std::ssize(categories) * (run.processes.last() - std::min(process, run.processes.last()));
    }
    format_.add(run.process, track);
    return track.id;
  }

  int track_for(Run& run, const Span& span) {
    const TrackKey key = row_key(track_key(span));
    auto& [nesting, further] = run.rows[key];
    for (Row& row : nesting) {
      if (row.try_place(span)) {
        return row.track;
      }
    }
    if (nesting.size() < nesting_rows) {
      const int track = new_track(run, key, nesting.size());
      nesting.emplace_back(Row{.track = track}).try_place(span);
      return track;
    }
    const int track = !further.empty() && further.begin()->first <= span.started
                          ? further.extract(further.begin()).mapped()
                          : new_track(run, key, nesting.size() + further.size());
    further.emplace(span.ended, track);
    return track;
  }

  void place(Run& run, std::span<Span> spans) {
    // Of spans that start together, the longer holds the shorter.
    std::ranges::stable_sort(spans, [](const Span& a, const Span& b) {
      return std::tie(a.started, b.ended) < std::tie(b.started, a.ended);
    });
    for (const Span& span : spans) {
      format_.add(run.process, track_for(run, span), name(span.name), span,
                  arguments_[span.arguments]);
    }
    slices_ += spans.size();
  }

  void place_waiting(Run& run) {
    name_operators(run.waiting, run.before, names_, arguments_);
    place(run, run.waiting);
    run.waiting.clear();
  }

  /// Blocks and marks go first, so that a kernel can wait for its operator, which may come later.
  void make_room(Run& run) {
    const auto on_sms = std::ranges::stable_partition(
        run.waiting, [](const Span& span) { return !on_sm(span.category); });
    if (on_sms.size() < run.waiting.size() / 2) {
      return place_waiting(run);
    }
    place(run, on_sms);
    run.waiting.erase(on_sms.begin(), on_sms.end());
  }

  ExportRange range_;
  Format& format_;
  int last_id_ = 0;
  std::uint64_t slices_ = 0;
  std::map<std::uint32_t, Run> runs_;
  Names names_;
  ArgumentLists arguments_;
};

}  // namespace

std::uint64_t lay_out(const EventSource& source, const ExportRange& range, Format& format) {
  Layout layout(range, format);
  source([&](const Event& event) { std::visit(layout, event); });
  return layout.finish();
}

}  // namespace cagtp::trace::detail
