#include <algorithm>
#include <fstream>

#include "engine/base/temporary_folder.hpp"
#include "engine/profiler/analysis/answers.hpp"
#include "engine/profiler/analysis/stats.hpp"
#include "engine/profiler/export/format.hpp"
#include "engine/profiler/import/job.hpp"
#include "engine/profiler/index/history.hpp"
#include "engine/profiler/index/occupancy.hpp"
#include "engine/trace/detail/bytes.hpp"
#include "engine/trace/detail/payload.hpp"
#include "engine/trace/protocol/requests.hpp"
#include "engine/trace/stream.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/containers.hpp"

namespace cagtp::test {
namespace {

using trace::Event;

constexpr std::string_view between_events = "\n--\n";

void ask_about(const trace::RunIndex& run) {
  std::uint64_t tasks = 0;
  for (const trace::WorkerLane& lane : run.lanes()) {
    tasks += lane.tasks.items().size();
    require(std::ranges::is_sorted(lane.tasks.items(), {}, &trace::TaskRecord::started),
            "a lane is in order");
  }
  require(tasks == run.task_count(), "every task has its lane");
  trace::analyse(run);
  trace::analyse(run, {trace::Range{run.last() / 4, run.last() / 2}});
  trace::cells_overall(run);
  trace::cells_at(run, run.last() / 2);
  trace::activity(run, run.last(), 4);
}

/// What the window and the commands do with a trace that has been read.
void use(const std::vector<Event>& events, std::size_t choice) {
  trace::History history;
  trace::StatsBuilder totals;
  for (const Event& event : events) {
    history.add(event);
    totals.add(event);
  }
  history.end_stream();
  for (const auto& pass : history.passes()) {
    for (const trace::RunPtr& run : pass->runs) {
      ask_about(*run);
    }
    trace::replay({pass.get(), 1}, [](const Event& /*event*/) {});
  }

  using namespace trace::detail;
  constexpr std::array formats{chrome_format, perfetto_format, csv_format};
  Output nowhere{[](std::string_view /*bytes*/) {}};
  const auto source = [&](const auto& consume) { std::ranges::for_each(events, consume); };
  require(lay_out(source, {}, *formats[choice % formats.size()](nowhere)) == totals.stats().slices,
          "every slice is exported");
}

void open_and_use(const std::vector<std::filesystem::path>& files, std::size_t choice) {
  std::vector<Event> events;
  trace::open_traces(files, [&](Event event) { events.push_back(std::move(event)); });
  use(events, choice);
}

void any_trace(std::string_view bytes) { open_and_use({as_file("trace", bytes)}, bytes.size()); }

/// SQLite follows a link, so it needs a file that has a name.
void nsight(std::string_view bytes) {
  static const cagtp::TemporaryFolder folder{"fuzz"};
  std::ofstream{folder.path() / "a.sqlite", std::ios::binary} << bytes;
  open_and_use({folder.path() / "a.sqlite"}, bytes.size());
}

void job(std::string_view bytes) {
  const std::size_t middle = std::min(bytes.find(between_events), bytes.size());
  open_and_use(
      {as_file("rank0", bytes.substr(0, middle)),
       as_file("rank1", bytes.substr(std::min(middle + between_events.size(), bytes.size())))},
      bytes.size());
}

/// Each event is its type, its JSON, a zero and its records: no length that a mutation would spoil.
void runs(std::string_view bytes) {
  std::vector<Event> events;
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::string_view piece = rest.substr(1, rest.find(between_events, 1) - 1);
    const std::string_view json = piece.substr(0, piece.find('\0'));
    std::string payload;
    trace::detail::put(payload, static_cast<std::uint32_t>(json.size()));
    payload.append(json).append(piece.substr(std::min(json.size() + 1, piece.size())));
    if (auto event = trace::detail::from_payload(static_cast<std::uint8_t>(rest[0]), payload)) {
      events.push_back(std::move(*event));
    }
    rest.remove_prefix(std::min(1 + piece.size() + between_events.size(), rest.size()));
  }
  use(events, bytes.size());
}

void stream(std::string_view bytes) {
  trace::Decoder decoder;
  decoder.feed(bytes);
  while (decoder.next()) {
  }
}

/// Behind the frames' checksums, which no mutation would pass. The first byte is the type.
void payload(std::string_view bytes) {
  if (!bytes.empty()) {
    if (const auto event =
            trace::detail::from_payload(static_cast<std::uint8_t>(bytes[0]), bytes.substr(1))) {
      trace::detail::to_payloads(*event, [&](std::uint16_t type, std::string_view again) {
        require(trace::detail::from_payload(type, again).has_value(),
                "what was read can be sent on");
      });
    }
  }
}

void request(std::string_view bytes) {
  const std::string line = trace::encode_request(trace::decode_request(bytes));
  require(trace::encode_request(trace::decode_request(line)) == line, "a request survives");
}

std::vector<Event> seed_events() {
  using namespace trace;
  using enum Span::Category;
  std::vector<Event> events;
  events.emplace_back(RunBegin{.pool = true, .devices = {{"a", "", true, 2, 2}}, .kinds = {"a"}});
  events.emplace_back(Dependencies{0, 0, 2, 3, {{1, 0}}});
  events.emplace_back(
      Tasks{0, {{0, 1, 2, 30}, {1, 31, 32, 50, {31, 32}, {51, 50}, 1, 1}, {2, 51, 60, 70}}});
  events.emplace_back(Spans{0,
                            {"k"},
                            {{1, 3, 0, 0, 1, 0, api}, {2, 80, 0, 0, 1, 0, kernel, 0, 1, 1}},
                            {{{"i", 1}, {"r", 0.5}, {"t", "a"}}}});
  events.emplace_back(Occupancy{0, 0, 80, 1, {{5, 1}}});
  events.emplace_back(Gap{0, 52, 58, 1});
  events.emplace_back(Counter{0, "c", {1, 2}, {3, 4}, "B", 0, 1});
  events.emplace_back(Lanes{0, {{stage, 0, 1, "a"}}, {{1, 42, "a", "b", 3}}});
  events.emplace_back(Tiles{.rows = 2, .columns = 2, .tile_of = {0, 3}, .finished = {1}});
  events.emplace_back(RunEnd{0, 90});
  events.emplace_back(Image{.rows = 1, .columns = 2, .pixels = {1, 2}, .classes = {{1, "a"}}});
  events.emplace_back(HeatMap{.rows = {"a"}, .columns = {"b"}, .values = {0.5}});
  return events;
}

constexpr auto foreign_seed = R"({"deviceProperties":[{"id":0,"numSms":2}],"traceEvents":[
{"ph":"X","cat":"runtime","pid":1,"tid":"a","ts":1,"dur":2,"args":{"correlation":5}},
{"ph":"X","cat":"kernel","name":"k","ts":"2.5e1","dur":0.064,"args":{"device":0,"correlation":5}},
{"ph":"X","cat":"kernel","ts":30,"dur":1},{"ph":"B","ts":3},{"ph":"E","ts":4},
{"ph":"s","id":1,"name":"f","ts":3},{"ph":"t","id":1,"ts":25},{"ph":"f","id":1,"ts":29},
{"ph":"C","name":"c","ts":1,"args":{"a":2}},{"ph":"i","ts":2,"args":{"Total Allocated":8}},
{"ph":"M","name":"thread_name","pid":1,"tid":"a","args":{"name":"b"}}]})";

constexpr auto own_seed = R"([
{"ph":"M","pid":1,"args":{"cagtp_begin":{"pool":true,"devices":[{"sms":2,"workers_per_sm":1}]}}},
{"ph":"M","pid":1,"tid":2,"args":{"lane":0,"category":"stage","label":"a","process":1}},
{"ph":"M","pid":1,"args":{"cagtp_processes":{"processes":[{"number":1,"rank":3}]}}},
{"ph":"M","pid":1,"args":{"cagtp_counter":{"name":"c","unit":"B","device":0},"title":"t"}},
{"ph":"C","name":"t","pid":1,"ts":1,"args":{"value":2}},
{"ph":"X","cat":"task","pid":1,"tid":2,"ts":1,"dur":2,"args":{"id":1,"wait_ns":5,"sm":1}},
{"ph":"X","cat":"task","pid":1,"tid":2,"ts":4,"dur":1,"args":{"collect_ns":5,"failed":true}},
{"ph":"X","cat":"stage","name":"stalled","pid":1,"tid":2,"ts":1,"dur":2,"args":{"a":2.0,"b":"c"}},
{"ph":"i","cat":"gap","pid":1,"ts":3,"args":{"duration_ns":9,"dropped":1}},
{"ph":"M","pid":1,"args":{"cagtp_end":{"time":6000}}}])";

constexpr auto rank_seed = R"({"distributedInfo":{"rank":1},"baseTimeNanoseconds":7,"traceEvents":[
{"ph":"X","cat":"cpu_op","name":"o","pid":4,"ts":1,"dur":3,"args":{"a":[1, 2],"b":}},
{"ph":"X","name":"hipLaunch","pid":4,"ts":2,"dur":1,"args":{"correlation_id":"5"}},
{"ph":"X","name":"nccl","pid":2,"ts":4,"dur":9,"args":{"correlation":5}},{"ph":"X","name":"a"b"},
{"ph":"b","id":1,"ts":3},{"ph":"e","id":1,"ts":4},{"ph":"M","name":"process_name","pid":2,"args":{"name":"GPU0"}}]}
{"ph":"X","name":"gloo:a","pid":4,"ts":5,"dur":1})";

constexpr auto nsight_seed = R"(
CREATE TABLE StringIds(id, value); INSERT INTO StringIds VALUES (1, 'nccl');
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, globalPid, correlationId, shortName, gridX);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (5, 9, 0, 2, 1, 4), (6, 9, 1 << 24, 2, 1, 4);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, correlationId, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (2, 3, 2, 1);
CREATE TABLE NVTX_EVENTS(start, end, eventType, text);
INSERT INTO NVTX_EVENTS VALUES (1, NULL, 59, 'a, op_id = 1');)";

std::string perfetto_seed() {
  std::string bytes;
  trace::detail::Output output{[&](std::string_view block) { bytes += block; }};
  trace::detail::lay_out([](const auto& consume) { std::ranges::for_each(seed_events(), consume); },
                         {}, *trace::detail::perfetto_format(output));
  output.flush();
  return bytes;
}

}  // namespace

std::vector<Parser> trace_parsers() {
  std::string frames = trace::stream_header();
  std::string run;
  std::vector<std::string> payloads;
  for (const Event& event : seed_events()) {
    frames += trace::encode(event);
    trace::detail::to_payloads(event, [&](std::uint16_t type, std::string_view bytes) {
      payloads.push_back(static_cast<char>(type) + std::string{bytes});
      const auto json_size = trace::detail::take<std::uint32_t>(bytes);
      run += static_cast<char>(type) + std::string{bytes}.insert(json_size, 1, '\0');
      run += between_events;
    });
  }
  return {
      {"chrome_json", any_trace, {foreign_seed, own_seed, rank_seed}},
      {"packed_trace",
       any_trace,
       {packed(Packing::zip, {{"a", rank_seed}}), packed(Packing::zstd, {{"a", rank_seed}})}},
      {"perfetto", any_trace, {perfetto_seed()}},
      {"nsight", nsight, {database_of(nsight_seed)}},
      {"job",
       job,
       {std::string{rank_seed}
            .append(between_events)
            .append(R"([{"ph":"X","cat":"kernel","name":"nccl","ts":40,"dur":2}])"),
        std::string{foreign_seed}.append(between_events).append(own_seed)}},
      {"runs", runs, {run}},
      {"stream", stream, {frames}},
      {"payload", payload, payloads},
      {"request",
       request,
       {R"({"id":2,"verb":"picture","settings":{"parameters":{"k":16}},"composite":{"clip":0.1}})"}}};
}

}  // namespace cagtp::test
