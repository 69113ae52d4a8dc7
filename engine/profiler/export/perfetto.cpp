#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "engine/profiler/export/arguments.hpp"
#include "engine/profiler/export/derived.hpp"
#include "engine/profiler/export/format.hpp"
#include "engine/profiler/export/packets.hpp"
#include "engine/profiler/keys.hpp"

namespace cagtp::trace::detail {
namespace {

using Message = Packets::Message;
using Type = Packets::Type;

template <class Record>
struct Slices {
  struct Place {
    int track = 0;
    std::string_view name;
  };
  std::vector<Record> records;
  std::vector<Place> places;
  std::vector<const Arguments*> arguments;  // of spans

  void add(int track, Name name, const Record& record) {
    records.push_back(record);
    places.push_back({track, name.text});
  }
};

/// A flow is written into the slice at each of its ends, so a run is held until it is whole.
struct HeldRun {
  std::vector<Track> tracks;
  Slices<TaskRecord> tasks;
  Slices<Span> spans;
  std::vector<TaskRecord> waiting;
  std::vector<Dependencies> plans;
  std::vector<Counter> counters;
  std::vector<Gap> gaps;
  std::vector<std::string> notes;
  std::map<std::string, std::string> counter_notes;  // by title
};

std::string note_of(std::string_view key, const Event& event, std::string_view more = {}) {
  return fmt::format(R"({{"{}":{}{}}})", key, to_json(event), more);
}

std::string_view category_of(const TaskRecord& /*task*/) { return "task"; }
std::string_view category_of(const Span& span) { return info_of(span.category).name; }

class Perfetto final : public Format {
 public:
  explicit Perfetto(Output& out) : packets_(out) {}

  void add(const Process& process) override {
    if (process.begun) {
      runs_[process.id].notes.push_back(note_of("cagtp_begin", process.begin));
    }
  }
  void add(const Process& process, const std::vector<ProcessInfo>& described) override {
    runs_[process.id].notes.push_back(note_of("cagtp_processes", Lanes{.processes = described}));
  }
  void add(const Process& process, const Track& track) override {
    runs_[process.id].tracks.push_back(track);
  }
  void add(const Process& process, int track, Name name, const TaskRecord& task) override {
    runs_[process.id].tasks.add(track, name, task);
  }
  void add(const Process& process, int track, Name name, const Span& span,
           const Arguments& arguments) override {
    runs_[process.id].spans.add(track, name, span);
    runs_[process.id].spans.arguments.push_back(&arguments);
  }
  void add(const Process& process, const Gap& gap) override {
    runs_[process.id].gaps.push_back(gap);
  }
  void add(const Process& process, const std::string& title, const Counter& counter) override {
    runs_[process.id].counters.emplace_back(counter).name = title;
    runs_[process.id].counter_notes[title] =
        note_of("cagtp_counter", counter_key(counter).event(), R"(,"title":)" + json_string(title));
  }
  void add(const Process& process, const Dependencies& dependencies) override {
    runs_[process.id].plans.push_back(dependencies);
  }
  void add_waiting(const Process& process, const TaskRecord& task) override {
    runs_[process.id].waiting.push_back(task);
  }

  void close(const Process& process, const RunEnd* end) override {
    HeldRun run = std::move(runs_[process.id]);
    runs_.erase(process.id);
    run.counters.push_back(queue_depth(process, run.tasks.records, run.waiting));
    run.counters.push_back(busy_units(process, run.tasks.records, run.spans.records));
    find_origin(run);

    if (end != nullptr) {
      run.notes.push_back(note_of("cagtp_end", *end));
    }
    packets_.describe_process(process.id, process.name, origin_, run.notes);
    describe_tracks(process, run.tracks);
    write_slices(process, run.tasks, task_flows(run.tasks.records, run.plans));
    write_slices(process, run.spans, span_flows(run.spans.records, run.spans.arguments));
    write_counters(process, run);
    for (const Gap& gap : run.gaps) {
      packets_.event(Type::instant, static_cast<std::uint64_t>(process.id), stamp(gap.from),
                     [&](Message& event) { describe(event, process, "gap", gap_name(gap), gap); });
    }
  }

 private:
  /// Perfetto has no times below zero, so a run that has some is moved to begin there.
  void find_origin(const HeldRun& run) {
    origin_ = 0;
    for (const TaskRecord& task : run.tasks.records) {
      origin_ = std::min(origin_, task.started);
    }
    for (const Span& span : run.spans.records) {
      origin_ = std::min(origin_, span.started);
    }
  }

  [[nodiscard]] std::uint64_t stamp(Time time) const {
    return static_cast<std::uint64_t>(elapsed(origin_, time));
  }

  /// The viewer sorts threads by their numbers, so these are dealt out again in our order.
  void describe_tracks(const Process& process, const std::vector<Track>& tracks) {
    std::vector<Track> sorted = tracks;
    std::ranges::stable_sort(sorted, {}, &Track::order);
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      packets_.describe_thread(static_cast<std::uint64_t>(sorted[i].id), process.id, tracks[i].id,
                               sorted[i].name, fmt::format("{{{}}}", lane_members(sorted[i])));
    }
  }

  void describe(Message& event, const Process& process, std::string_view category,
                std::string_view name, const auto& record) {
    packets_.name(event, category, name);
    each_argument(process, record,
                  [&](std::string_view key, auto value) { packets_.annotate(event, key, value); });
  }

  void annotate(Message& event, Span::Category category, const Arguments& arguments) {
    for (const Argument& argument : arguments) {
      const std::string key = exported_key(category, argument.name);
      std::visit([&](const auto& value) { packets_.annotate(event, key, value); }, argument.value);
    }
  }

  template <class Record>
  void write_slices(const Process& process, const Slices<Record>& slices,
                    const std::vector<Flow>& flows) {
    struct FlowEnd {
      std::size_t slice;
      std::uint64_t id;
      bool ends;
    };
    std::vector<FlowEnd> flow_ends;
    for (const Flow& flow : flows) {
      flow_ends.push_back({flow.from, ++last_flow_, false});
      flow_ends.push_back({flow.to, last_flow_, true});
    }
    std::ranges::sort(flow_ends, {}, &FlowEnd::slice);
    auto flow_end = flow_ends.begin();

    // Events of one time count in the order of the file, so what has ended is closed first.
    std::map<std::uint64_t, std::vector<Time>> open_ends;
    const auto close_until = [&](std::uint64_t track, std::vector<Time>& ends, Time time) {
      for (; !ends.empty() && ends.back() <= time; ends.pop_back()) {
        packets_.event(Type::end, track, stamp(ends.back()), [](Message& /*event*/) {});
      }
    };
    for (std::size_t at = 0; at < slices.records.size(); ++at) {
      const Record& record = slices.records[at];
      const auto track = static_cast<std::uint64_t>(slices.places[at].track);
      std::vector<Time>& ends = open_ends[track];
      close_until(track, ends, record.started);
      ends.push_back(std::max(record.started, record.ended));
      packets_.event(Type::begin, track, stamp(record.started), [&](Message& event) {
        describe(event, process, category_of(record), slices.places[at].name, record);
        if constexpr (std::is_same_v<Record, Span>) {
          annotate(event, record.category, *slices.arguments[at]);
        }
        for (; flow_end != flow_ends.end() && flow_end->slice == at; ++flow_end) {
          Packets::flow(event, flow_end->id, flow_end->ends);
        }
      });
    }
    for (auto& [track, ends] : open_ends) {
      close_until(track, ends, latest);
    }
  }

  void write_counters(const Process& process, HeldRun& run) {
    std::map<std::string_view, std::uint64_t> tracks;
    for (const Counter& counter : run.counters) {
      std::uint64_t& track = tracks[counter.name];
      if (track == 0 && !counter.times.empty()) {
        track = ++last_counter_;
        packets_.describe_counter(track, process.id, counter.name, counter.unit,
                                  run.counter_notes[counter.name]);
      }
      for (std::size_t i = 0; i < counter.times.size(); ++i) {
        packets_.event(Type::counter, track, stamp(counter.times[i]),
                       [&](Message& event) { Packets::value(event, counter.values[i]); });
      }
    }
  }

  Packets packets_;
  std::map<int, HeldRun> runs_;
  Time origin_ = 0;
  std::uint64_t last_flow_ = 0;
  std::uint64_t last_counter_ = std::uint64_t{1} << 32;  // above all processes and tracks
};

}  // namespace

std::unique_ptr<Format> perfetto_format(Output& output) {
  return std::make_unique<Perfetto>(output);
}

}  // namespace cagtp::trace::detail
