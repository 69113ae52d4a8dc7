#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "engine/profiler/analysis/stats.hpp"
#include "engine/profiler/decimal_time.hpp"
#include "engine/profiler/export/export.hpp"
#include "engine/profiler/import/open.hpp"
#include "engine/profiler/import/splitter.hpp"
#include "engine/profiler/index/history.hpp"
#include "engine/trace/file.hpp"
#include "tests/profiler/gathered.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::trace {
namespace {

using Category = Span::Category;
using Counts = std::map<std::string, std::uint64_t>;
using test::Gathered;

class Import : public ::testing::Test {
 protected:
  Gathered open(std::string_view text) {
    test::write_bytes(path, text);
    return Gathered{path};
  }

  void expect_to_come_back(const std::vector<Event>& events,
                           std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      export_trace([&](const auto& consume) { std::ranges::for_each(events, consume); },
                   folder.path() / name);
      Gathered trace{folder.path() / name};
      EXPECT_EQ(trace.oddities(), Counts{});
      trace.events.pop_back();
      EXPECT_TRUE(trace.events == events) << name;
    }
  }

  test::TemporaryFolder folder;
  std::filesystem::path path = folder.path() / "trace.json";
};

TEST(DecimalTime, IsExactInEverySpelling) {
  EXPECT_EQ(decimal_time("1712195495505582.988", 3), 1'712'195'495'505'582'988);
  EXPECT_EQ(decimal_time("1.712195495505582988E+15", 3), 1'712'195'495'505'582'988);
  EXPECT_EQ(decimal_time("-25e-3", 3), -25);
  EXPECT_EQ(decimal_time("7", 3), 7000);
  EXPECT_EQ(decimal_time("0.0004999", 3), 0);
  EXPECT_EQ(decimal_time("0.0069999999999", 3), 7);
  EXPECT_EQ(decimal_time("5e-5", 3), 0);
  for (const char* text :
       {"", "-", ".", "1,5", "1.2.3", "1e", "null", "1e99", "1712195495505582988"}) {
    EXPECT_EQ(decimal_time(text, 3), std::nullopt) << text;
  }
}

TEST(DecimalTime, ATypedTimeNeedsItsUnit) {
  EXPECT_EQ(parse_time("1.5ms"), 1'500'000);
  EXPECT_EQ(parse_time("20 µs"), 20'000);
  EXPECT_EQ(parse_time("2S"), 2'000'000'000);
  EXPECT_EQ(parse_time("0"), 0);
  EXPECT_TRUE(test::refuses([] { parse_time("15"); }, {"'15'", "1.5ms"}));
}

TEST(Splitter, FindsTheSameObjectsWhereverTheBytesAreCut) {
  const std::string text =
      R"({"a":{"traceEvents":[{"no":1}]},"b":"[{","traceEvents":[{"n":"}\"\\"},{"x":[{}]}],"c":[{}]})";
  for (std::size_t cut = 0; cut <= text.size(); ++cut) {
    std::string found;
    detail::Splitter splitter{[&](auto part, auto object) {
      found.append(part == detail::Splitter::Part::event ? "|" : "~").append(object);
    }};
    splitter.feed(std::string_view{text}.substr(0, cut));
    splitter.feed(std::string_view{text}.substr(cut));
    EXPECT_EQ(found, R"(~{"a":{"traceEvents":[{"no":1}]},"b":"[{","traceEvents":[]})"
                     R"(|{"n":"}\"\\"}|{"x":[{}]}~{"traceEvents":[],"c":[{}]})")
        << cut;
    EXPECT_TRUE(splitter.closed());
  }
}

TEST_F(Import, PartlyOverlappingSlicesAreBothKept) {
  const Gathered trace = open(R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":5},
                                  {"ph":"X","name":"b","pid":1,"tid":1,"ts":3,"dur":4}])");
  EXPECT_EQ(trace.times(), (test::Times{{0, 5000}, {3000, 7000}}));
  EXPECT_EQ(trace.stats().slices, 2U);
  EXPECT_EQ(trace.oddities(), Counts{});
}

TEST_F(Import, KernelsInEitherLetterCaseAreSummedAndBusyOnce) {
  const Stats stats = open(R"([{"ph":"X","cat":"Kernel","pid":0,"tid":"stream 7","ts":0,"dur":1},
      {"ph":"X","cat":"kernel","pid":0,"tid":8,"ts":0.01,"dur":0.01}])")
                          .stats();
  EXPECT_EQ(stats.kernel_ns, 1010);
  EXPECT_EQ(stats.busy_ns, 1000);
}

TEST_F(Import, EpochTimesStaySixtyFourNanosecondsApart) {
  constexpr Time epoch = 1'712'195'495'505'582'001;
  EXPECT_EQ(open(R"([{"ph":"X","ts":1712195495505582.001,"dur":0.064},
                     {"ph":"X","ts":"1712195495505582.065","dur":"0.064"}])")
                .times(),
            (test::Times{{epoch, epoch + 64}, {epoch + 64, epoch + 128}}));
}

TEST_F(Import, ACudaRecordAtTimeZeroIsUnknownAndLeavesTheAxis) {
  const Gathered trace = open(R"([{"ph":"X","cat":"kernel","ts":0,"dur":0},
                                  {"ph":"X","cat":"kernel","ts":900,"dur":2}])");
  EXPECT_EQ(trace.all<RunBegin>().at(0).time, 900'000);
  EXPECT_EQ(trace.stats().kernels, 1U);
  EXPECT_EQ(trace.stats().unknown_spans, 1U);
}

TEST_F(Import, OdditiesAreCountedAndTheRestOpens) {
  const Gathered trace = open(
      "\xEF\xBB\xBF"
      R"({"traceEvents":[
      {"ph":"E","pid":1,"tid":"main","ts":9}, {"ph":"B","name":"a","pid":1,"tid":"main","ts":4},
      {"ph":"E","pid":1,"tid":"main","ts":1}, {"ph":"B","name":"open","pid":1,"tid":2,"ts":6},
      {"ph":"X","pid":1,"tid":2,"ts":-7}, {"ph":"X","dur":1}, {"ph" "X"}, {"ph":"n","ts":1},
      {"ph":"X","ts":)");
  EXPECT_EQ(trace.times(), (test::Times{{-7000, -7000}, {4000, 9000}, {6000, 9000}}));
  EXPECT_EQ(trace.oddities(), (Counts{{"begin_without_end", 1},
                                      {"end_without_begin", 1},
                                      {"no_closing_bracket", 1},
                                      {"not_shown", 1},
                                      {"out_of_order", 3},
                                      {"string_ids", 3},
                                      {"unreadable", 1},
                                      {"without_duration", 1},
                                      {"without_time", 1}}));
  EXPECT_TRUE(trace.opened.cut);
  const Notice notice = trace.all<Notice>().at(0);
  EXPECT_EQ(notice.level, Notice::Level::warning);
  EXPECT_NE(notice.text.find("Ends with no begin, left out: 1."), std::string::npos);
}

TEST_F(Import, PyTorchsCallsKernelsCopiesAndMemoryKeepTheirMeaning) {
  const Gathered trace = open(R"({"traceEvents":[
      {"ph":"X","cat":"cuda_runtime","name":"launch","pid":9,"tid":9,"ts":1,"dur":1,"args":{"correlation":5.0}},
      {"ph":"X","cat":"kernel","name":"=\"<b>\n","pid":1,"tid":7,"ts":2,"dur":1,"args":{"device":1,"grid":[1],"correlation":5}},
      {"ph":"X","cat":"gpu_memcpy","name":"copy","pid":1,"tid":7,"ts":3,"dur":1,"args":{"bytes":64}},
      {"ph":"X","cat":"cpu_op","name":"op","pid":10,"tid":9,"ts":4,"dur":1},
      {"ph":"i","name":"[memory]","ts":2,"args":{"Total Allocated":512,"Device Id":1}},
      {"ph":"M","name":"thread_name","pid":9,"tid":9,"args":{"name":"main"}}],
    "deviceProperties":[{"id":0,"name":"idle"},{"id":1,"name":"H100","numSms":132}]})");
  EXPECT_EQ(trace.all<RunBegin>().at(0).devices,
            (std::vector<RunDevice>{{.id = "cuda:1", .name = "H100", .gpu = true, .sms = 132}}));
  const auto spans = trace.spans();
  ASSERT_EQ(spans.size(), 4U);
  EXPECT_EQ(spans[0].category, Category::api);
  EXPECT_EQ(spans[0].correlation, 5U);
  EXPECT_EQ(spans[1].correlation, 5U);
  EXPECT_EQ(spans[1].text, "=\"<b>\n");
  EXPECT_EQ(spans[1].lane, 7U);
  EXPECT_EQ(spans[2].bytes, 64U);
  EXPECT_EQ(spans[1].process, spans[0].process);
  EXPECT_NE(spans[3].process, spans[0].process);
  const auto lanes = trace.all<Lanes>().at(0).names;
  EXPECT_EQ(lanes.at(0), (LaneName{Category::api, 0, 9, "API calls · main"}));
  EXPECT_EQ(trace.all<Lanes>().at(0).processes.at(spans[3].process).pid, 10);
  EXPECT_EQ(trace.all<Counter>().at(0), (Counter{1, "Bytes allocated on cuda:1", {2000}, {512}}));
}

TEST_F(Import, WhatIsNoTraceIsRefusedByItsCause) {
  const auto refused = [&](const std::string& text, std::string_view cause) {
    return test::refuses([&] { open(text); }, {"trace.json", cause});
  };
  EXPECT_TRUE(refused("", "empty"));
  EXPECT_TRUE(refused(R"({"a":[1]})", "traceEvents"));
  EXPECT_TRUE(refused(R"({"a":[1)", "incomplete"));
  EXPECT_TRUE(refused(R"([{"a":1}])", "\"ph\""));
  EXPECT_TRUE(refused(R"([{"ph":"X","ts":1712195495505582988}])", "microseconds"));
  EXPECT_TRUE(refused(std::string(1000, '['), "256 levels"));
  EXPECT_TRUE(refused("\xFF\xFE[", "UTF-16"));
  EXPECT_TRUE(refused("\x1F\x8B\x08 not what gzip writes, but long enough to tell", "gzip"));
}

TEST_F(Import, OurOwnExportComesBackWhole) {
  constexpr std::uint8_t failed_and_marked =
      TaskRecord::failed | TaskRecord::prologue | TaskRecord::kept;
  const std::vector<Event> events{
      RunBegin{.run = 4,
               .pass = 2,
               .time = 100,
               .experiment = "a \"b\"",
               .mode = "queue",
               .pool = true,
               .devices = {{.id = "cpu"}, {.id = "cuda:0", .gpu = true, .sms = 132}},
               .kinds = {"assign", "update"},
               .cycles = true},
      Lanes{4, {{Category::stage, 1, 3, "Fetch"}}},
      Tasks{4,
            {{.id = 8, .submitted = 110, .started = 120, .ended = 130, .worker = 3, .sm = 3},
             {9, 130, 140, 150, {}, {160, 150}, 24, 12, 1, 1, 1, failed_and_marked}}},
      Spans{4,
            {"mark", "stall"},
            {{141, 142, 77, 0, 5, 12, Category::mark, 1},
             {143, 144, 0, 1, 0, 3, Category::stage, 1}}},
      Counter{4, "depth", {100, 101}, {1, 2.5}},
      Gap{4, 200, 300, 12},
      RunEnd{.run = 4, .time = 400, .tasks = 14, .clock_error = 3}};
  expect_to_come_back(events, {"own.json.gz", "own.pftrace"});
  EXPECT_EQ(trace_format(folder.path() / "own.json.gz"), "Chrome JSON");
  const std::string protobuf = test::read_bytes(folder.path() / "own.pftrace");
  const Gathered cut = open(protobuf.substr(0, protobuf.size() - 3));
  EXPECT_TRUE(cut.opened.cut);
  EXPECT_EQ(cut.stats().slices, 4U);
}

TEST_F(Import, OurOwnExportComesBackWithArgumentsProcessesAndUnits) {
  const Arguments odd{{"correlation", 5}, {"bytes", "7"},     {"argument x", 2.0},
                      {"", -HUGE_VAL},    {"big", INT64_MAX}, {"small", 1e-300},
                      {"nan", "nan"},     {"\"<b>\n", "{}"}};
  const std::vector<Event> events{
      RunBegin{.run = 1, .devices = {{.id = "cuda:0", .gpu = true, .process = 2}}},
      Lanes{1, {{Category::copy, 0, 7, "Uploads", 2}}, {{1, 42, "a"}, {2, 42, "a"}}},
      Spans{1,
            {"k"},
            {{-1, 2, 0, 0, 9, 7, Category::kernel, 0, 1, 1},
             {3, 4, 64, 0, 9, 7, Category::copy, 0, 2, 2},
             {5, 6}},
            {{{"block", "[128, 1, 1]"}}, odd}},
      Counter{1, "Reads", {1}, {1}, "B/s", 0, 1},
      Counter{1, "Reads", {1}, {2}, "B/s", 0, 2},
      Counter{1, "loss", {1}, {3}},
      RunEnd{1, 9}};
  expect_to_come_back(events, {"own.json", "own.pftrace"});
}

TEST_F(Import, ATraceIsKnownByItsEndingOrByItsContent) {
  const auto unnamed = folder.path() / "trace.txt";
  test::write_bytes(unnamed, "[a],[b]\n1,2\n");
  EXPECT_FALSE(is_trace(unnamed));
  test::write_bytes(unnamed, "[]");
  EXPECT_TRUE(is_trace(unnamed));
  EXPECT_EQ(Gathered{unnamed}.opened.format, "Chrome JSON");
  FileWriter{unnamed}.close();
  EXPECT_TRUE(is_trace(unnamed));
  for (const char* name : {"a.cagtp", "a.json", "a.JSON.gz", "a.pftrace"}) {
    EXPECT_TRUE(is_trace(folder.path() / name)) << name;
  }
  EXPECT_FALSE(is_trace(folder.path() / "a.mtx.gz"));
}

TEST_F(Import, EitherFormatReportsProgressAndCanBeCancelled) {
  const Event tasks = Tasks{1, std::vector<TaskRecord>(9000, {.started = 1, .ended = 2})};
  const auto stream = folder.path() / "a.cagtp";
  FileWriter writer{stream};
  writer.send(tasks);
  writer.close();
  export_trace([&](const auto& consume) { consume(tasks); }, path);
  EXPECT_EQ(trace_format(stream), "CAGTP");
  for (const auto& file : {stream, path}) {
    std::vector<double> shares;
    const auto note = [&](double share) { return shares.emplace_back(share) >= 0; };
    EXPECT_FALSE(open_trace(file, [](const Event&) {}, note).cancelled);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_DOUBLE_EQ(shares.back(), 1);
    EXPECT_TRUE(
        open_trace(file, [](const Event&) { FAIL(); }, [](double) { return false; }).cancelled);
  }
}

TEST(ReleasedTraces, OpenWholeAndAreSavedWhole) {
  const auto data = test::shared_data();
  if (!data) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  for (const auto& [name, slices] : Counts{{"stencil", 1058}, {"iris", 434}, {"quad", 86'311}}) {
    SCOPED_TRACE(name);
    const Gathered trace{*data / "released" / (name + ".cagtp")};
    EXPECT_FALSE(trace.opened.cut);
    EXPECT_EQ(trace.stats().slices, slices);

    History history;
    for (const Event& event : trace.events) {
      history.add(event);
    }
    history.end_stream();
    const test::TemporaryFolder folder;
    FileWriter saved{folder.path() / "a.cagtp"};
    for (const auto& pass : history.passes()) {
      replay({pass.get(), 1}, [&](const Event& event) { saved.send(event); });
    }
    saved.close();
    EXPECT_EQ(Gathered{folder.path() / "a.cagtp"}.stats().slices, slices);
  }
}

TEST(PublicTraces, GiveWhatPythonFound) {
  const auto data = test::shared_data();
  if (!data) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  const auto traces = nlohmann::json::parse(test::read_bytes(*data / "expected.json")).at("traces");
  ASSERT_FALSE(traces.empty());
  for (const auto& [name, expected] : traces.items()) {
    SCOPED_TRACE(name);
    const Gathered trace{*data / name};
    const Stats stats = trace.stats();
    const ImportReport report = trace.opened.imported.value_or(ImportReport{});
    EXPECT_EQ(report.events, expected["events"]);
    EXPECT_EQ(report.phases, expected["phases"].get<Counts>());
    EXPECT_EQ(trace.oddities()["string_ids"], expected["string_pid_or_tid_events"]);
    EXPECT_EQ(stats.slices, expected["slices"].get<int>() + expected["phases"].value("b", 0));
    EXPECT_EQ(stats.kernels, expected["kernel_count"]);
    EXPECT_EQ(stats.kernel_ns, expected["kernel_total_ns"]);

    const auto kernels = trace.spans(Category::kernel);
    std::map<std::pair<int, std::uint32_t>, Time> busy_until;
    int overlapping = 0;
    for (const Span& kernel : kernels) {
      Time& until = busy_until[{kernel.device, kernel.lane}];
      overlapping += kernel.started < until ? 1 : 0;
      until = std::max(until, kernel.ended);
    }
    EXPECT_EQ(overlapping, expected["kernels_overlapping_earlier_on_track"]);
    if (!kernels.empty()) {
      EXPECT_EQ(std::to_string(kernels.front().started),
                expected["first_kernel_ts_ns"].get<std::string>());
    }
  }
}

}  // namespace
}  // namespace cagtp::trace
