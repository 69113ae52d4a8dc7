#include <algorithm>
#include <map>
#include <set>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <protozero/pbf_reader.hpp>
#include <zlib.h>

#include "engine/profiler/analysis/stats.hpp"
#include "engine/profiler/export/export.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::trace {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

RunBegin begin_on(bool gpu, std::uint32_t run = 1) {
  return {.run = run,
          .time = 100,
          .experiment = "dispatch",
          .mode = "queue",
          .devices = {{.id = gpu ? "cuda:0" : "cpu", .gpu = gpu}},
          .kinds = {"assign", "update"}};
}

Span kernel(Time started, Time ended, std::uint8_t device = 0) {
  return {.started = started, .ended = ended, .category = Span::Category::kernel, .device = device};
}

TaskRecord task(Time started, Time ended) { return {.started = started, .ended = ended}; }

Stats stats_of(const std::vector<Event>& events) {
  StatsBuilder builder;
  for (const Event& event : events) {
    builder.add(event);
  }
  return builder.stats();
}

TEST(Stats, OverlappingKernelsAreSummedButBusyOnce) {
  const Stats stats = stats_of({Spans{1, {"k"}, {kernel(10, 20), kernel(0, 1000)}}});
  EXPECT_EQ(stats.kernels, 2U);
  EXPECT_EQ(stats.kernel_ns, 1010);
  EXPECT_EQ(stats.busy_ns, 1000);
}

TEST(Stats, BusyTimeJoinsKernelsThatArriveInAnyOrder) {
  const Spans spans{1, {"k"}, {kernel(20, 30), kernel(50, 60), kernel(0, 10), kernel(5, 25)}};
  EXPECT_EQ(stats_of({spans}).busy_ns, 40);
}

TEST(Stats, SlicesAreSpansAndTasksAndGapsAreDropped) {
  const Stats stats =
      stats_of({begin_on(false), Tasks{1, {{.kind = 1}, {.kind = 1}, {.kind = 0}}},
                Spans{1, {"s"}, {{0, 5}, {3, 7}}}, Gap{.run = 1, .dropped = 4},
                Gap{.run = 1, .dropped = 5}, RunEnd{.run = 1, .time = 350, .unknown_spans = 2}});
  EXPECT_EQ(stats.slices, 5U);
  EXPECT_EQ(stats.tasks, 3U);
  EXPECT_EQ(stats.dropped, 9U);
  EXPECT_EQ(stats.unknown_spans, 2U);
  const RunStats& run = stats.runs.at(0);
  EXPECT_EQ(run.duration, 250);
  EXPECT_EQ(run.tasks_by_kind,
            (std::map<std::string, std::uint64_t>{{"assign", 1}, {"update", 2}}));
  EXPECT_FALSE(run.tasks_outside_kernels.has_value());
}

TEST(Stats, ATaskIsOutsideUnlessOneKernelOfItsRunAndDeviceHoldsIt) {
  const Tasks inside{1, {task(990, 1100), task(1900, 2010), task(1500, 1600)}};
  const Tasks outside{
      1, {task(989, 1100), task(1900, 2011), task(1900, 3100), task(5100, 5200), task(7100, 7200)}};
  const Spans kernels{
      1,
      {"k"},
      {kernel(3000, 4000), kernel(1000, 2000), kernel(1200, 1300), kernel(5000, 6000, 1)}};
  const Stats stats =
      stats_of({begin_on(true), inside, outside, kernels, Spans{2, {"k"}, {kernel(7000, 8000)}},
                RunEnd{.run = 1, .clock_error = 10}});
  EXPECT_EQ(stats.runs.at(0).tasks_outside_kernels, outside.records.size());
}

TEST(Stats, AnUnfinishedRunLastsToItsLastRecord) {
  const Stats stats = stats_of({begin_on(true), Tasks{1, {task(200, 700)}}});
  EXPECT_FALSE(stats.runs.at(0).ended);
  EXPECT_EQ(stats.runs.at(0).duration, 600);
}

class Export : public ::testing::Test {
 protected:
  std::string text_of(const std::vector<Event>& events, const char* name = "a.json",
                      const ExportRange& range = {}) {
    export_trace([&](const auto& consume) { std::ranges::for_each(events, consume); },
                 folder.path() / name, range);
    return test::read_bytes(folder.path() / name);
  }

  /// The slices and instants, each with the name of its track.
  std::vector<Json> slices_of(const std::vector<Event>& events) {
    std::map<Json, Json> tracks;
    std::vector<Json> slices;
    Json trace = Json::parse(text_of(events));
    for (Json& event : trace.at("traceEvents")) {
      if (event["ph"] != "M") {
        event["track"] = tracks[event["tid"]];
        slices.push_back(event);
      } else if (event["name"] == "thread_name") {
        tracks[event["tid"]] = event["args"]["name"];
      }
    }
    return slices;
  }

  Names tracks_of(const std::vector<Event>& events) {
    Names tracks;
    for (const Json& slice : slices_of(events)) {
      tracks.push_back(slice["track"]);
    }
    return tracks;
  }

  test::TemporaryFolder folder;
};

TEST_F(Export, EachRunIsAProcessAndEachWorkerATrack) {
  const TaskRecord record{.id = 7,
                          .submitted = 1000,
                          .started = 1500,
                          .ended = 4000,
                          .worker = 24,
                          .sm = 12,
                          .kind = 1,
                          .slot = 1};
  const auto slices =
      slices_of({begin_on(true), Tasks{1, {record}}, begin_on(false, 2), Tasks{2, {record}}});
  ASSERT_EQ(slices.size(), 2U);
  EXPECT_EQ(slices[0]["track"], "SM 12 · worker 24");
  EXPECT_EQ(slices[1]["track"], "CPU worker 24");
  EXPECT_NE(slices[0]["pid"], slices[1]["pid"]);
  EXPECT_EQ(slices[0]["cat"], "task");
  EXPECT_EQ(slices[0]["name"], "update");
  EXPECT_EQ(slices[0]["dur"], 2.5);
  EXPECT_EQ(slices[0]["args"], Json::parse(R"({"id":7,"sm":12,"slot":1,"wait_ns":500})"));
  EXPECT_FALSE(slices[1]["args"].contains("sm"));
}

TEST_F(Export, PartlyOverlappingSpansTakeASubTrackAndNestedOnesDoNot) {
  EXPECT_EQ(tracks_of({Spans{1, {"s"}, {{3, 7}, {0, 5}, {1, 2}, {5, 9}}}}),
            (Names{"Host thread 0", "Host thread 0", "Host thread 0 (2)", "Host thread 0"}));
}

TEST_F(Export, CallsKernelsAndCopiesHaveTheirOwnTracks) {
  const Spans spans{1,
                    {"s"},
                    {{.ended = 9, .lane = 4, .category = Span::Category::api},
                     kernel(1, 9),
                     {.started = 2, .ended = 9, .category = Span::Category::copy}}};
  EXPECT_EQ(tracks_of({spans}),
            (Names{"API calls · thread 4", "Kernels · stream 0", "Copies · stream 0"}));
}

TEST_F(Export, LargeAndEarlyTimesAreExactToTheNanosecond) {
  constexpr Time epoch = 1'700'000'000'000'000'001;
  const std::string text =
      text_of({begin_on(true),
               Tasks{1, {task(-1, 6), task(epoch, epoch + 64), task(epoch + 64, epoch + 65)}}});
  for (const char* times :
       {R"("ts":-0.001,"dur":0.007)", R"("ts":1700000000000000.001,"dur":0.064)",
        R"("ts":1700000000000000.065,"dur":0.001)"}) {
    EXPECT_NE(text.find(times), std::string::npos) << times;
  }
}

TEST_F(Export, ADurationSurvivesAReaderThatTruncatesADouble) {
  const double microseconds = slices_of({Tasks{1, {task(0, 1001)}}}).at(0)["dur"];
  EXPECT_EQ(static_cast<Time>(microseconds * 1000), 1001);
}

TEST_F(Export, AwkwardNamesGiveValidJson) {
  const std::string name = "=a \"b\"\n<b>\\{}";
  RunBegin begin = begin_on(true);
  begin.experiment = name;
  begin.kinds = {name};
  const auto slices = slices_of({begin, Tasks{1, {task(0, 1)}}, Spans{1, {"\xff"}, {{0, 1}}}});
  EXPECT_EQ(slices.at(0)["name"], name);
  EXPECT_EQ(slices.at(1)["name"], "\uFFFD");
}

TEST_F(Export, AGapIsAnInstantWithItsCount) {
  const Json gap = slices_of({Gap{1, 2000, 5000, 1234}}).at(0);
  EXPECT_EQ(gap["ph"], "i");
  EXPECT_EQ(gap["ts"], 2.0);
  EXPECT_EQ(gap["args"]["dropped"], 1234);
}

TEST_F(Export, GzipHoldsTheSameText) {
  const std::vector<Event> events{Tasks{1, std::vector(20'000, task(1, 2))}};
  const std::string plain = text_of(events);
  EXPECT_LT(text_of(events, "a.JSON.gz").size(), plain.size());
  gzFile file = gzopen((folder.path() / "a.JSON.gz").c_str(), "rb");
  std::string text(plain.size() + 1, '\0');
  text.resize(gzfread(text.data(), 1, text.size(), file));
  EXPECT_EQ(gzclose(file), Z_OK);
  EXPECT_TRUE(text == plain);
}

TEST_F(Export, NewCategoriesAndNamedLanesHaveTheirTracks) {
  using enum Span::Category;
  const Spans spans{1,
                    {"s"},
                    {{.ended = 9, .lane = 4, .category = range},
                     {.started = 1, .ended = 9, .bytes = 0, .lane = 5, .category = mark},
                     {.started = 2, .ended = 3, .bytes = 0, .lane = 5, .category = mark},
                     {.started = 4, .ended = 5, .bytes = 1, .lane = 5, .category = mark},
                     {.started = 5, .ended = 9, .lane = 2, .category = stage}}};
  EXPECT_EQ(
      tracks_of({spans, Lanes{1, {{stage, 0, 2, "Fetch"}}}}),
      (Names{"Ranges · thread 4", "Marks · SM 5", "Marks · SM 5", "Marks · SM 5 (2)", "Fetch"}));
}

TEST_F(Export, AnyNumberOfSpansMayOverlapAndTheirTracksAreReused) {
  Spans spans{1, {"s"}};
  for (Time start = 0; start < 300; ++start) {
    spans.spans.push_back({start, start + 100});
  }
  const Names tracks = tracks_of({spans});
  EXPECT_EQ(std::set(tracks.begin(), tracks.end()).size(), 100U);
}

TEST_F(Export, CsvHasARowASliceOfTheRangeAndNoFormula) {
  RunBegin begin = begin_on(true);
  begin.kinds = {"=a \"b\"\n"};
  begin.cycles = true;
  const Tasks tasks{1, {task(100, 109), {7, 105, 110, 125, {}, {}, 24, 12}, task(131, 140)}};
  const Spans spans{1, {"@k"}, {kernel(90, 200), kernel(131, 132)}};
  EXPECT_EQ(
      text_of({begin, tasks, spans}, "a.CSV", {10, 30}),
      R"(run,experiment,mode,category,track,name,start,duration,unit,device,lane,sm,id,wait,failed,correlation,bytes,block,arguments,operator
1,"dispatch","queue",task,"SM 12 · worker 24","'=a ""b""
",10,15,cycles,0,24,12,7,5,0,,,,,
1,"dispatch","queue",kernel,"Kernels · stream 0","'@k",-10,110,cycles,0,0,,,,,,,,,
)");
  EXPECT_NE(text_of({begin}).find("1 ns stands for 1 cycle"), std::string::npos);
}

TEST_F(Export, ArgumentsAndTheProcessAreInChromeJsonAndCsv) {
  Span span = kernel(110, 120);
  span.process = 1;
  span.arguments = 1;
  const std::vector<Event> events{
      begin_on(true), Lanes{.run = 1, .processes = {{1, 42, "", "", 3}}},
      Spans{1, {"k"}, {span}, {{{"block", 128}, {"share", 2.0}, {"correlation", "=\"a\""}}}}};
  const Json slice = slices_of(events).at(0);
  EXPECT_EQ(slice["track"], "Kernels · stream 0 · rank 3");
  EXPECT_EQ(
      slice["args"],
      (Json{
          {"correlation", 0}, {"block", 128}, {"share", 2.0}, {"argument correlation", "=\"a\""}}));
  const std::string table = text_of(events, "a.csv");
  EXPECT_EQ(table.substr(table.find('\n') + 1),
            R"(1,"dispatch","queue",kernel,"Kernels · stream 0 · rank 3","k",10,10,ns,0,0,,,,,,,,)"
            R"("{""block"":128,""share"":2.0,""argument correlation"":""=\""a\""""}")"
            ",\n");
}

/// What Perfetto makes of its protobuf. A slice is known by its start.
struct Perfetto {
  using Pairs = std::multiset<std::pair<Time, Time>>;

  explicit Perfetto(const std::string& bytes) {
    std::map<std::uint64_t, std::string> track_names;
    std::map<std::uint64_t, std::vector<Time>> open;
    std::map<std::uint64_t, std::pair<Time, Time>> arrows;
    for (protozero::pbf_reader trace{bytes}; trace.next(1);) {
      Time time = 0;
      for (auto packet = trace.get_message(); packet.next();) {
        if (packet.tag() == 8) {
          time = packet.get_int64();
        } else if (packet.tag() == 60) {
          auto track = packet.get_message();
          track.next(1);
          const std::uint64_t id = track.get_uint64();
          track_names[id] = track.next(2) ? track.get_string() : "";
        } else if (packet.tag() == 11) {
          auto event = packet.get_message();
          event.next(9);
          const int type = event.get_enum();
          event.next(11);
          const std::uint64_t track = event.get_uint64();
          if (type == 1) {
            open[track].push_back(time);
          } else if (type == 2) {
            slices.emplace(open[track].back(), time);
            open[track].pop_back();
          }
          while (event.next()) {
            if (event.tag() == 44) {
              counters[track_names[track]].emplace(time, event.get_double());
            } else if (event.tag() == 4) {
              add_annotation(event.get_message());
            } else if (event.tag() == 47) {
              arrows[event.get_fixed64()].first = time;
            } else if (event.tag() == 48) {
              arrows[event.get_fixed64()].second = time;
            } else {
              event.skip();
            }
          }
        } else {
          packet.skip();
        }
      }
    }
    for (const auto& [id, arrow] : arrows) {
      flows.insert(arrow);
    }
  }

  void add_annotation(protozero::pbf_reader annotation) {
    while (annotation.next()) {
      if (annotation.tag() == 4) {
        values.emplace_back(annotation.get_int64());
      } else if (annotation.tag() == 5) {
        values.emplace_back(annotation.get_double());
      } else if (annotation.tag() == 6) {
        values.emplace_back(annotation.get_string());
      } else {
        annotation.skip();
      }
    }
  }

  std::vector<Argument::Value> values;
  Pairs slices;
  Pairs flows;
  std::map<std::string, Pairs> counters;
};

TEST_F(Export, PerfettoHasEverySliceAndAnArrowFromACallToEachOfItsKernels) {
  using enum Span::Category;
  const Spans spans{
      1,
      {"s"},
      {{3, 7},
       {0, 5},
       {1, 2},
       {.started = 8, .ended = 9, .correlation = 6, .category = api},
       {.started = 10, .ended = 11, .correlation = 6, .category = Span::Category::kernel},
       {.started = 11, .ended = 12, .correlation = 6, .category = copy}}};
  const Perfetto trace{text_of({spans}, "a.pftrace")};
  EXPECT_EQ(trace.slices, (Perfetto::Pairs{{0, 5}, {1, 2}, {3, 7}, {8, 9}, {10, 11}, {11, 12}}));
  EXPECT_EQ(trace.flows, (Perfetto::Pairs{{8, 10}, {8, 11}}));
}

TEST_F(Export, PerfettoKeepsProcessesApartAndHasArgumentsAndUnits) {
  using enum Span::Category;
  const Spans spans{1,
                    {"s"},
                    {{1, 2, 0, 0, 6, 0, api, 0, 0},
                     {3, 4, 0, 0, 6, 0, api, 0, 1},
                     {5, 6, 0, 0, 6, 0, Span::Category::kernel, 0, 1, 1}},
                    {{{"i", -3}, {"r", 0.5}, {"t", "7"}}}};
  const Perfetto trace{
      text_of({begin_on(true), spans, Counter{1, "Reads", {2}, {8}, "B/s", 0}}, "a.pftrace")};
  EXPECT_EQ(trace.flows, (Perfetto::Pairs{{3, 5}}));
  EXPECT_TRUE(trace.values == (std::vector<Argument::Value>{-3, 0.5, "7"}));
  EXPECT_EQ(trace.counters.at("cuda:0 · Reads (B/s)"), (Perfetto::Pairs{{2, 8}}));
}

TEST_F(Export, PerfettoHasArrowsFromWhatTasksWaitedForAndCounters) {
  const std::vector<Event> events{begin_on(true),
                                  Tasks{1,
                                        {{50, 100, 110, 120, {}, {}, 0, 0},
                                         {51, 100, 115, 130, {}, {}, 1, 1},
                                         {52, 130, 135, 140, {}, {}, 0, 0},
                                         {53, 140, 150, 160, {}, {}, 0, 0}}},
                                  Dependencies{1, 50, 3, UINT32_MAX, {{2, 0, 1, 2}}},
                                  Counter{1, "loss", {100, 105, 150}, {9, 8, 7}}};
  Perfetto trace{text_of(events, "a.pftrace")};
  EXPECT_EQ(trace.flows, (Perfetto::Pairs{{110, 135}, {115, 135}, {135, 150}}));
  EXPECT_EQ(trace.counters["Queue depth"], (Perfetto::Pairs{{100, 2}, {120, 1}, {160, 0}}));
  EXPECT_EQ(trace.counters["Busy SMs"],
            (Perfetto::Pairs{
                {110, 1}, {115, 2}, {120, 1}, {130, 0}, {135, 1}, {140, 0}, {150, 1}, {160, 0}}));

  Perfetto part{text_of(events, "a.pftrace", {8, 12})};
  EXPECT_EQ(part.slices, (Perfetto::Pairs{{110, 120}}));
  EXPECT_EQ(part.counters["Queue depth"], (Perfetto::Pairs{{108, 2}}));
  EXPECT_EQ(part.counters["loss"], (Perfetto::Pairs{{108, 8}}));
}

TEST_F(Export, PerfettosArrowsStayInProportionToTheTrace) {
  Tasks tasks{1};
  Dependencies plan{.run = 1, .period = 1000};
  for (std::uint64_t id = 0; id < 1000; ++id) {
    tasks.records.push_back({.id = id});
    plan.links.push_back({0, id, 1000});
  }
  const Perfetto trace{text_of({tasks, plan}, "a.pftrace")};
  EXPECT_EQ(trace.slices.size(), 1000U);
  EXPECT_GT(trace.flows.size(), 1000U);
  EXPECT_LT(trace.flows.size(), 64U * 2000);
}

TEST_F(Export, AFailureLeavesTheEarlierFile) {
  const std::string earlier = text_of({});
  const auto broken = [](const auto& consume) {
    consume(Tasks{1, std::vector(20'000, task(1, 2))});
    throw InputError("damaged");
  };
  EXPECT_THROW(export_trace(broken, folder.path() / "a.json"), InputError);
  EXPECT_EQ(test::read_bytes(folder.path() / "a.json"), earlier);
  EXPECT_TRUE(test::refuses([&] { text_of({}, "a.txt"); }, {"a.txt", ".json.gz"}));
}

}  // namespace
}  // namespace cagtp::trace
