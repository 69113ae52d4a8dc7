#include <cmath>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <fmt/compile.h>

#include "engine/profiler/export/arguments.hpp"
#include "engine/profiler/export/derived.hpp"
#include "engine/profiler/export/format.hpp"
#include "engine/profiler/flows.hpp"
#include "engine/profiler/keys.hpp"
#include "engine/trace/detail/json.hpp"

namespace cagtp::trace::detail {
namespace {

/// Viewers ignore the arguments of metadata that they do not know. Import rebuilds a run from them.
class Chrome final : public Format {
 public:
  explicit Chrome(Output& out) : out_(out) {
    out_.append(R"({"displayTimeUnit":"ns","traceEvents":[)");
  }

  void add(const Process& process) override {
    write_label("process", process.id, process.id, process.name, process.id,
                process.begun ? R"(,"cagtp_begin":)" + to_json(process.begin) : "");
  }

  void add(const Process& process, const Track& track) override {
    write_label("thread", process.id, track.id, track.name, track.order, "," + lane_members(track));
  }

  void add(const Process& process, int track, Name name, const TaskRecord& task) override {
    write_slice(process, track, "task", name, task);
  }

  void add(const Process& process, int track, Name name, const Span& span,
           const Arguments& arguments) override {
    const auto [members, fresh] = members_.try_emplace({span.arguments, span.category});
    if (fresh && !arguments.empty()) {
      members->second.append(",").append(json_members(span.category, arguments));
    }
    write_slice(process, track, info_of(span.category).name, name, span, members->second);
    if (span.correlation != 0 || !flows_of(arguments, true).empty() ||
        !flows_of(arguments, false).empty()) {
      FlowEnds& ends = flow_ends_[process.id];
      ends.spans.push_back(span);
      ends.arguments.push_back(&arguments);
      ends.tracks.push_back(track);
    }
  }

  void add(const Process& process, const std::vector<ProcessInfo>& described) override {
    write_stored(process, "cagtp_processes", Lanes{.processes = described});
  }

  void add(const Process& process, const Gap& gap) override {
    begin_event();
    print(R"({{"ph":"i","s":"p","cat":"gap","name":"{}","pid":{},"ts":)", gap_name(gap),
          process.id);
    append_microseconds(gap.from);
    end_with_arguments(process, gap);
  }

  void add(const Process& process, const std::string& title, const Counter& counter) override {
    const std::string name = json_string(title);
    if (title != counter.name && described_counters_.emplace(process.id, title).second) {
      write_stored(process, "cagtp_counter", counter_key(counter).event(), R"(,"title":)" + name);
    }
    for (std::size_t i = 0; i < counter.times.size(); ++i) {
      if (std::isfinite(counter.values[i])) {
        begin_event();
        print(R"({{"ph":"C","name":{},"pid":{},"ts":)", name, process.id);
        append_microseconds(counter.times[i]);
        print(R"(,"args":{{"value":{}}}}})", counter.values[i]);
      }
    }
  }

  void close(const Process& process, const RunEnd* end) override {
    write_flows(process, std::exchange(flow_ends_[process.id], {}));
    if (end != nullptr) {
      write_stored(process, "cagtp_end", *end);
    }
  }

  void finish() override { out_.append("\n]}\n"); }

 private:
  /// The spans of a run that a flow may join.
  struct FlowEnds {
    std::vector<Span> spans;
    std::vector<const Arguments*> arguments;
    std::vector<int> tracks;
  };

  void write_flows(const Process& process, const FlowEnds& ends) {
    for (const Flow& flow : span_flows(ends.spans, ends.arguments)) {
      const std::string name = json_string(flow.name.empty() ? "launch" : std::string{flow.name});
      ++last_flow_;
      for (const auto& [phase, at] :
           {std::pair{R"("s")", flow.from}, {R"("f","bp":"e")", flow.to}}) {
        begin_event();
        print(R"({{"ph":{},"cat":"flow","name":{},"id":{},"pid":{},"tid":{},"ts":)", phase, name,
              last_flow_, process.id, ends.tracks[at]);
        append_microseconds(ends.spans[at].started);
        out_.append("}");
      }
    }
  }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(out_.appender(), format, std::forward<Args>(args)...);
  }

  /// From integers, since a double cannot hold the nanoseconds of a large time.
  void append_microseconds(Time time) {
    const auto bits = static_cast<std::uint64_t>(time);
    const std::uint64_t size = time < 0 ? 0 - bits : bits;
    fmt::format_to(out_.appender(), FMT_COMPILE("{}{}.{:03}"), time < 0 ? "-" : "", size / 1000,
                   size % 1000);
  }

  /// Perfetto multiplies a double by 1000 and truncates, which makes 1.001 µs into 1000 ns. A tenth
  /// of a picosecond more prevents that, and is rounded away by every other reader.
  void append_duration(Time duration) {
    append_microseconds(duration);
    const auto nanoseconds = static_cast<double>(duration);
    if (nanoseconds / 1000 * 1000 < nanoseconds) {
      out_.append("0001");
    }
  }

  void begin_event() {
    out_.flush_if_full();
    out_.append(std::exchange(separator_, ",\n"));
  }

  void end_with_arguments(const Process& process, const auto& record, std::string_view more = {}) {
    std::string_view before = R"(,"args":{)";
    each_argument(process, record, [&](std::string_view key, auto value) {
      fmt::format_to(out_.appender(), FMT_COMPILE(R"({}"{}":{})"), std::exchange(before, ","), key,
                     value);
    });
    out_.append(more);
    out_.append("}}");
  }

  void write_stored(const Process& process, std::string_view key, const Event& event,
                    std::string_view more = {}) {
    begin_event();
    print(R"({{"ph":"M","name":"{0}","pid":{1},"tid":{1},"args":{{"{0}":{2}{3}}}}})", key,
          process.id, to_json(event), more);
  }

  void write_label(std::string_view what, int process, int thread, std::string_view name,
                   std::int64_t order, std::string_view more) {
    begin_event();
    print(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}{}}}}})", what,
          process, thread, json_string(name), more);
    begin_event();
    print(R"({{"ph":"M","name":"{}_sort_index","pid":{},"tid":{},"args":{{"sort_index":{}}}}})",
          what, process, thread, order);
  }

  void write_slice(const Process& process, int track, std::string_view category, Name name,
                   const auto& record, std::string_view more = {}) {
    quoted_.resize(std::max(quoted_.size(), name.number + std::size_t{1}));
    std::string& quoted = quoted_[name.number];
    if (quoted.empty()) {
      quoted = json_string(name.text);
    }
    begin_event();
    fmt::format_to(out_.appender(),
                   FMT_COMPILE(R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":)"),
                   category, quoted, process.id, track);
    append_microseconds(record.started);
    out_.append(R"(,"dur":)");
    append_duration(elapsed(record.started, record.ended));
    end_with_arguments(process, record, more);
  }

  Output& out_;
  std::string_view separator_ = "\n";
  std::vector<std::string> quoted_;
  std::map<std::pair<std::uint32_t, Span::Category>, std::string> members_;
  std::set<std::pair<int, std::string>> described_counters_;
  std::map<int, FlowEnds> flow_ends_;  // by process
  std::uint64_t last_flow_ = 0;
};

}  // namespace

std::unique_ptr<Format> chrome_format(Output& output) { return std::make_unique<Chrome>(output); }

}  // namespace cagtp::trace::detail
