#include "engine/trace/detail/chrome.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "engine/trace/detail/json.hpp"
#include "engine/trace/detail/times.hpp"
#include "engine/trace/units.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;

/// Spans are placed in the order of their starts, so they wait until their run ends or this many
/// have arrived.
constexpr std::size_t most_waiting_spans = std::size_t{1} << 20;

/// One row of spans. Viewers draw spans that nest on one row, but not those that partly overlap.
struct Row {
  int thread = 0;
  Time last_start = earliest;
  std::vector<Time> open_ends;  // of the spans around `last_start`, outermost first

  bool try_place(const Span& span) {
    const auto closed = std::ranges::lower_bound(open_ends, span.started, std::greater{});
    if (span.started < last_start || (closed != open_ends.begin() && span.ended > closed[-1])) {
      return false;
    }
    open_ends.erase(closed, open_ends.end());
    open_ends.push_back(span.ended);
    last_start = span.started;
    return true;
  }
};

struct WaitingSpan {
  Span span;
  const std::string* name = nullptr;  // quoted
};

struct Run {
  int process = 0;
  std::vector<RunDevice> devices;
  std::vector<std::string> kinds;  // quoted
  std::unordered_map<std::uint64_t, int> worker_threads;
  std::map<std::tuple<Span::Category, std::uint8_t, std::uint32_t>, std::vector<Row>> span_rows;
  std::vector<WaitingSpan> waiting;

  /// A device is named only where there are several.
  [[nodiscard]] std::string prefix(std::uint8_t device) const {
    return devices.size() > 1 && device < devices.size() ? devices[device].id + " · " : "";
  }

  [[nodiscard]] bool on_gpu(const TaskRecord& task) const {
    return task.device < devices.size() && devices[task.device].gpu;
  }

  [[nodiscard]] std::string track_name(const TaskRecord& task) const {
    if (on_gpu(task)) {
      return fmt::format("{}SM {} · worker {}", prefix(task.device), task.sm, task.worker);
    }
    return fmt::format("{}{} {}", prefix(task.device),
                       task.device < devices.size() ? "CPU worker" : "Worker", task.worker);
  }

  [[nodiscard]] std::string track_name(const Span& span) const {
    if (span.category == Span::Category::host) {
      return fmt::format("Host thread {}", span.lane);
    }
    if (span.category == Span::Category::api) {
      return fmt::format("API calls · thread {}", span.lane);
    }
    return fmt::format("{}{} · stream {}", prefix(span.device),
                       span.category == Span::Category::kernel ? "Kernels" : "Copies", span.lane);
  }
};

class Writer {
 public:
  explicit Writer(const std::function<void(std::string_view)>& write) : write_(write) {
    append(R"({"displayTimeUnit":"ns","traceEvents":[)");
  }

  void operator()(const auto& /*event*/) {}

  void operator()(const RunBegin& begin) {
    Run& run =
        run_of(begin.run, fmt::format("{} · {} · run {}", begin.experiment, begin.mode, begin.run));
    run.devices = begin.devices;
    run.kinds.clear();
    for (const std::string& kind : begin.kinds) {
      run.kinds.push_back(json_string(kind));
    }
  }

  void operator()(const Tasks& tasks) {
    Run& run = run_of(tasks.run);
    for (const TaskRecord& task : tasks.records) {
      write_task(run, task);
    }
  }

  void operator()(const Spans& spans) {
    Run& run = run_of(spans.run);
    for (const Span& span : spans.spans) {
      const auto [entry, fresh] = quoted_names_.try_emplace(spans.names.at(span.name));
      if (fresh) {
        entry->second = json_string(entry->first);
      }
      run.waiting.push_back({span, &entry->second});
    }
    if (run.waiting.size() >= most_waiting_spans) {
      write_waiting_spans(run);
    }
  }

  void operator()(const Gap& gap) {
    const int process = run_of(gap.run).process;
    begin_event();
    print(R"({{"ph":"i","s":"p","cat":"gap","name":"{} tasks not recorded","pid":{},"ts":)",
          units::count(gap.dropped), process);
    append_microseconds(gap.from);
    print(R"(,"args":{{"dropped":{},"duration_ns":{}}}}})", gap.dropped, elapsed(gap.from, gap.to));
  }

  void operator()(const RunEnd& end) {
    Run& run = run_of(end.run);
    write_waiting_spans(run);
    run = Run{.process = run.process, .devices = run.devices, .kinds = run.kinds};
  }

  void finish() {
    for (auto& [id, run] : runs_) {
      write_waiting_spans(run);
    }
    append("\n]}\n");
    flush();
  }

 private:
  void append(std::string_view text) { out_.append(text); }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(out_), format, std::forward<Args>(args)...);
  }

  /// From integers, since a double cannot hold the nanoseconds of a large time.
  void append_microseconds(Time time) {
    const auto bits = static_cast<std::uint64_t>(time);
    const std::uint64_t size = time < 0 ? 0 - bits : bits;
    fmt::format_to(fmt::appender(out_), FMT_COMPILE("{}{}.{:03}"), time < 0 ? "-" : "", size / 1000,
                   size % 1000);
  }

  void flush() {
    write_({out_.data(), out_.size()});
    out_.clear();
  }

  void begin_event() {
    if (out_.size() >= block_bytes) {
      flush();
    }
    append(std::exchange(separator_, ",\n"));
  }

  void write_label(std::string_view what, int process, int thread, std::string_view name,
                   int order) {
    begin_event();
    print(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what, process,
          thread, json_string(name));
    begin_event();
    print(R"({{"ph":"M","name":"{}_sort_index","pid":{},"tid":{},"args":{{"sort_index":{}}}}})",
          what, process, thread, order);
  }

  Run& run_of(std::uint32_t id, const std::string& name = {}) {
    const auto [entry, fresh] = runs_.try_emplace(id);
    Run& run = entry->second;
    if (fresh) {
      run.process = ++last_id_;
      write_label("process", run.process, run.process,
                  name.empty() ? fmt::format("run {}", id) : name, run.process);
    }
    return run;
  }

  int new_track(const Run& run, std::string_view name, int order) {
    write_label("thread", run.process, ++last_id_, name, order);
    return last_id_;
  }

  void begin_slice(const Run& run, int thread, std::string_view category, std::string_view name,
                   Time started, Time ended) {
    begin_event();
    fmt::format_to(fmt::appender(out_),
                   FMT_COMPILE(R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":)"),
                   category, name, run.process, thread);
    append_microseconds(started);
    append(R"(,"dur":)");
    append_microseconds(elapsed(started, ended));
  }

  void write_task(Run& run, const TaskRecord& task) {
    const bool gpu = run.on_gpu(task);
    const int place = task.device << 16 | (gpu ? task.sm : task.worker);
    int& thread = run.worker_threads[static_cast<std::uint64_t>(place) << 16 | task.worker];
    if (thread == 0) {
      thread = new_track(run, run.track_name(task), static_cast<int>(categories.size()) + place);
    }
    while (task.kind >= run.kinds.size()) {
      run.kinds.push_back(fmt::format("\"kind {}\"", run.kinds.size()));
    }
    begin_slice(run, thread, "task", run.kinds[task.kind], task.started, task.ended);
    fmt::format_to(fmt::appender(out_), FMT_COMPILE(R"(,"args":{{"id":{},"slot":{},"wait_ns":{})"),
                   task.id, task.slot, elapsed(task.submitted, task.started));
    if (gpu) {
      fmt::format_to(fmt::appender(out_), FMT_COMPILE(R"(,"sm":{})"), task.sm);
    }
    append((task.flags & TaskRecord::failed) != 0 ? R"(,"failed":true)" : "");
    append((task.flags & TaskRecord::spawned) != 0 ? R"(,"spawned":true}})" : "}}");
  }

  int place_span(Run& run, const Span& span) {
    const bool on_device = span.category >= Span::Category::kernel;
    std::vector<Row>& rows = run.span_rows[{span.category, on_device ? span.device : 0, span.lane}];
    for (Row& row : rows) {
      if (row.try_place(span)) {
        return row.thread;
      }
    }
    const std::string number = rows.empty() ? "" : fmt::format(" ({})", rows.size() + 1);
    const int thread =
        new_track(run, run.track_name(span) + number, static_cast<int>(span.category));
    rows.push_back({.thread = thread, .last_start = span.started, .open_ends = {span.ended}});
    return thread;
  }

  void write_waiting_spans(Run& run) {
    // Of spans that start together, the longer holds the shorter.
    std::ranges::stable_sort(run.waiting, [](const WaitingSpan& a, const WaitingSpan& b) {
      return std::tie(a.span.started, b.span.ended) < std::tie(b.span.started, a.span.ended);
    });
    for (const auto& [span, name] : run.waiting) {
      begin_slice(run, place_span(run, span),
                  categories.at(static_cast<std::size_t>(span.category)), *name, span.started,
                  span.ended);
      print(R"(,"args":{{"correlation":{})", span.correlation);
      if (span.category == Span::Category::copy) {
        print(R"(,"bytes":{})", span.bytes);
      }
      append("}}");
    }
    run.waiting.clear();
  }

  static constexpr std::array categories{"host", "api", "kernel", "copy", "range", "mark", "stage"};

  const std::function<void(std::string_view)>& write_;
  fmt::memory_buffer out_;
  std::string_view separator_ = "\n";
  int last_id_ = 0;  // Perfetto, like Linux, wants processes and threads numbered from one series
  std::map<std::uint32_t, Run> runs_;
  std::unordered_map<std::string, std::string> quoted_names_;
};

}  // namespace

void write_chrome_json(const EventSource& source,
                       const std::function<void(std::string_view)>& write) {
  Writer writer(write);
  source([&](const Event& event) { std::visit(writer, event); });
  writer.finish();
}

}  // namespace cagtp::trace::detail
