#include "engine/profiler/export/export.hpp"
#include "tests/profiler/trace_texts.hpp"
#include "tests/support/containers.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::trace {
namespace {

using test::slice_text;
using test::trace_text;
using Foreign = test::WithFiles;

TEST_F(Foreign, ABadEventCostsOnlyItselfInAnyLayout) {
  const std::string good = slice_text("kernel", "k", 0, 40, 3);
  for (const char* bad :
       {R"({"ph":"X","name":"a 3" nail","ts":1})", R"({"ph":"X","name":"x = "{"(2): f","ts":1})",
        R"({"ph":"X","name":"a,"ts":1})", R"({"ph":"X","ts":1,"args":{"a":"b}})",
        R"({"ph":"X","ts":1,"args":{"a":1})", R"({"ph":"X","ts":1,"args":{"a":[1}})",
        R"({"ph":"X","name":"C:\","ts":1})", R"({"ph":"X","ts":1,"args":{{"a":1}})",
        R"({"ph":"X","name":"a"b","args":{"list":[{"a":1},{"a":2}]}})"}) {
    for (const char* comma : {",", ",\n  "}) {
      for (const std::ptrdiff_t place : {0, 2, 4}) {
        std::vector<std::string> events(4, good);
        events.insert(events.begin() + place, bad);
        const test::Gathered trace = open(trace_text(events, "", comma));
        EXPECT_EQ(trace.stats().kernels, 4U) << bad << comma << place;
      }
    }
  }
}

TEST_F(Foreign, AMissingValueOrABareWordKeepsItsEvent) {
  const test::Gathered trace =
      open(trace_text({slice_text("kernel", "k", 0, 5, 7, R"("a": , "b":NaN, "c":": ,", "d":)")}));
  EXPECT_EQ(trace.stats().kernel_ns, 7000);
  EXPECT_EQ(trace.all<Spans>().at(0).arguments.at(0), (Arguments{{"b", "NaN"}, {"c", ": ,"}}));
  EXPECT_EQ(trace.oddities()["bad_value"], 1U);
}

TEST_F(Foreign, ArgumentsAreKeptAndALaunchIsExportedAsPyTorchWritesIt) {
  const test::Gathered trace = open(trace_text(
      {slice_text("kernel", "k", 0, 5, 7,
                  "\"grid\":[\n6,\n2,1] "
                  ",\"n\":-4,\"r\":2.0,\"o\":{\"a\":1},\"t\":[\"a,b\"],\"correlation\":8")}));
  EXPECT_EQ(
      trace.all<Spans>().at(0).arguments.at(0),
      (Arguments{
          {"grid", "[6, 2, 1]"}, {"n", -4}, {"r", 2.0}, {"o", R"({"a":1})"}, {"t", R"(["a,b"])"}}));
  export_trace([&](const auto& consume) { std::ranges::for_each(trace.events, consume); },
               folder.path() / "out.json");
  EXPECT_NE(test::read_bytes(folder.path() / "out.json").find(R"("grid":[6, 2, 1])"),
            std::string::npos);
}

std::string name_text(const char* what, int pid, int tid, const std::string& name) {
  return R"({"ph":"M","name":")" + std::string{what} + R"(_name","pid":)" + std::to_string(pid) +
         R"(,"tid":)" + std::to_string(tid) + R"(,"args":{"name":")" + name + "\"}}";
}

TEST_F(Foreign, XlasStreamsAreKernelsAndItsOtherTracksAreNot) {
  const test::Gathered trace = open(trace_text(
      {slice_text("", "fused", 4, 10, 6, R"("correlation_id":"7")"),
       slice_text("", "MemcpyD2H", 4, 20, 2, R"("memcpy_details":"kind_src:device size:96")"),
       slice_text("", "fused.1", 4, 10, 6, "", 8),
       slice_text("", "fused", 90, 7, 1, R"("correlation_id":"7")"),
       name_text("process", 4, 0, "node /device:GPU:2"), name_text("thread", 4, 3, "Stream #3"),
       name_text("thread", 4, 8, "XLA Ops"), "{}"}));
  EXPECT_EQ(trace.times(Span::Category::kernel), (test::Times{{10'000, 16'000}}));
  EXPECT_EQ(trace.spans(Span::Category::copy).at(0).bytes, 96U);
  EXPECT_EQ(trace.spans(Span::Category::api).at(0).correlation, 7U);
  EXPECT_EQ(trace.all<RunBegin>().at(0).devices.at(0).id, "gpu:2");
  EXPECT_FALSE(trace.oddities().contains("unreadable"));
}

TEST_F(Foreign, RocmsGroupsSayWhatRunsOnAGpu) {
  const test::Gathered trace = open(
      trace_text({name_text("process", 1, 0, "COPY"), name_text("process", 7, 0, "GPU1"),
                  name_text("process", 8, 0, "GPU Process"), slice_text("", "paint", 8, 1, 1),
                  slice_text("", "CopyDeviceToHost", 1, 2, 1, R"("dev-id":"1")"),
                  slice_text("", "CopyHostToDevice", 7, 3, 1), slice_text("", "CopyRows", 7, 5, 4),
                  slice_text("", "hipMalloc", 2, 1, 1), slice_text("", "hippo", 2, 3, 1)}));
  EXPECT_EQ(trace.stats().kernel_ns, 4000);
  EXPECT_EQ(trace.spans(Span::Category::copy).size(), 2U);
  EXPECT_EQ(trace.spans(Span::Category::api).size(), 1U);
  EXPECT_EQ(trace.all<RunBegin>().at(0).devices.size(), 1U);
}

TEST_F(Foreign, AsynchronousSpansPairByTheirIdsAcrossThreads) {
  const test::Gathered trace = open(R"([
      {"ph":"b","name":"a","id":1,"tid":1,"ts":1,"args":{"x":1}},{"ph":"b","name":"a","id":2,"tid":1,"ts":2},
      {"ph":"e","name":"a","id":1,"tid":2,"ts":3,"args":{"y":2}},{"ph":"e","name":"a","id":2,"tid":1,"ts":8}])");
  EXPECT_EQ(trace.times(), (test::Times{{1000, 3000}, {2000, 8000}}));
  EXPECT_EQ(trace.all<Spans>().at(0).arguments.at(0), (Arguments{{"x", 1}, {"y", 2}}));
}

TEST_F(Foreign, PairsThatTouchKeepTheirLengthsInAnyOrder) {
  std::array<std::string, 4> edges{
      R"({"ph":"B","name":"p","ts":2})", R"({"ph":"B","name":"q","ts":5})",
      R"({"ph":"E","name":"p","ts":5})", R"({"ph":"E","name":"q","ts":11})"};
  do {
    const std::string text = trace_text({edges.begin(), edges.end()});
    EXPECT_EQ(open(text).times(), (test::Times{{2000, 5000}, {5000, 11'000}})) << text;
  } while (std::ranges::next_permutation(edges).found);
}

TEST_F(Foreign, CountersDifferByProcessAndIdAndCategoriesMayBeLists) {
  const test::Gathered trace = open(R"([{"ph":"X","cat":"gpu,Kernel","pid":0,"ts":1,"dur":1},
      {"ph":"C","name":"c","pid":5,"ts":1,"args":{"value":1}},{"ph":"C","name":"c","pid":6,"ts":1,"args":{"value":2}},
      {"ph":"C","name":"c","pid":6,"id":"a","ts":1,"args":{"value":3}}])");
  EXPECT_EQ(trace.all<Counter>().size(), 3U);
  EXPECT_EQ(trace.stats().kernels, 1U);
}

TEST_F(Foreign, CorrelationsCountWithinTheirProcess) {
  const auto gaps = [&](const std::string& id) {
    return test::answers_of(
               open(trace_text({slice_text("runtime", "go", 30, 5, 1, R"("correlation":4)"),
                                slice_text("kernel", "k", 0, 8, 2, R"("correlation":4)"),
                                slice_text("runtime", "go", 31, 36, 1, id),
                                slice_text("kernel", "k", 1, 40, 2, id)})))
        .launches.value_or(LaunchGaps{});
  };
  for (const char* id : {R"("correlation":4)", R"("correlation":9)"}) {
    EXPECT_EQ(gaps(id).launching, 4000);
    EXPECT_EQ(gaps(id).host, 26'000);
  }
}

TEST_F(Foreign, AWaitOnTheDeviceIsNoLaunchGapAndIdleTimeHasItsCause) {
  const Answers answers = test::answers_of(open(trace_text(
      {slice_text("kernel", "k", 0, 10, 5),
       slice_text("runtime", "go", 30, 6, 2, R"("correlation":2)"),
       slice_text("kernel", "held", 0, 9000, 5, R"("correlation":2)"),
       slice_text("cpu_op", "step", 30, 1, 9500), slice_text("cpu_op", "load", 30, 9010, 280),
       slice_text("runtime", "go", 30, 9300, 2, R"("correlation":3)"),
       slice_text("kernel", "k", 0, 9304, 5, R"("correlation":3)")})));
  const LaunchGaps gaps = answers.launches.value_or(LaunchGaps{});
  EXPECT_EQ((std::array{gaps.waiting, gaps.host, gaps.launching}),
            (std::array<Time, 3>{8'985'000, 295'000, 4000}));
  EXPECT_NEAR(gaps.speedup(), 1, 0.001);
  ASSERT_EQ(gaps.idle.size(), 2U);
  EXPECT_EQ(gaps.idle[0].cause, IdleGap::Cause::wait);
  EXPECT_EQ(gaps.idle[1].name, "load");
}

TEST_F(Foreign, AnIdleGpuIsTheFirstFinding) {
  const Answers answers = test::answers_of(open(
      trace_text({slice_text("kernel", "k", 2, 10, 500), slice_text("kernel", "k", 5, 20, 15)})));
  EXPECT_EQ(answers.findings.at(0).text,
            "GPU 5 was mostly idle: it was 3% busy, while GPU 2 was 100% busy.");
}

TEST_F(Foreign, ContainersOpenAsTheirContent) {
  using test::Packing;
  const std::string event = slice_text("kernel", "k", 0, 4, 3, R"("stack":[{"a":1}])");
  const std::string text = trace_text({event, event});
  const std::string lines = event + "\n" + R"({"ph":"X","name":"a"b"})" + "\n" + event + "\n";
  for (const std::string& bytes :
       {test::packed(Packing::zstd, {{"t", text}}),
        test::packed(Packing::zip, {{"a/t.json", text}, {"__MACOSX/._t.json", "x"}}), lines,
        trace_text({event}) + trace_text({event})}) {
    EXPECT_EQ(open(bytes).stats().kernels, 2U);
  }
  EXPECT_TRUE(test::refuses([&] { open(test::packed(Packing::zip, {{"a", text}, {"b", text}})); },
                            {"several files"}));

  std::vector<std::string> many(30'000);
  std::ranges::generate(
      many, [time = 0L]() mutable { return slice_text("kernel", "k", 0, time += 77, 1); });
  for (const Packing packing : {Packing::zip, Packing::zstd}) {
    const std::string bytes = test::packed(packing, {{"t", trace_text(many)}});
    EXPECT_EQ(open(bytes).stats().kernels, many.size());
    const test::Gathered half = open(bytes.substr(0, bytes.size() / 2));
    EXPECT_TRUE(half.opened.cut);
    EXPECT_GT(half.stats().kernels, many.size() / 4);
  }
}

TEST_F(Foreign, OtherProfilersFilesAreNamedWithTheirConverters) {
  const auto names = [&](const char* name, const std::string& bytes, std::string_view command) {
    return test::refuses([&] { const test::Gathered trace{write(name, bytes)}; }, {name, command});
  };
  EXPECT_TRUE(names("a.nsys-rep", "?", "nsys export --type sqlite"));
  EXPECT_TRUE(names("a.xplane.pb", "\n{", "xprof"));
  EXPECT_TRUE(names("a.pftrace", "\n{", "traceconv json"));
  EXPECT_TRUE(names("a.json", R"({"rocprofiler-sdk-tool":[]})", "rocprofv3 --output-format"));
  EXPECT_TRUE(names("a.db", test::database_of("CREATE TABLE rocpd_op(a)"), "rocpd convert"));
  EXPECT_TRUE(
      names("b.db", test::database_of("CREATE VIEW NVTX_EVENTS AS SELECT 1"), "nsys profile"));
}

TEST_F(Foreign, NsightsExportKeepsLaunchesAndThreadsAndNotTheEnvironment) {
  const std::string bytes = test::database_of(R"sql(
    CREATE TABLE StringIds(id, value);
    INSERT INTO StringIds VALUES (1,'void fft<2>()'),(2,'cudaLaunchKernel_v7000'),(3,'solver'),(4,'KEY=hush');
    CREATE TABLE META_DATA_CAPTURE(name, value); INSERT INTO META_DATA_CAPTURE VALUES ('ENV','KEY=hush');
    CREATE TABLE TARGET_INFO_SYSTEM_ENV(name, value);
    INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname','n4'),('DeviceEnvironment','KEY=hush');
    CREATE TABLE TARGET_INFO_GPU(id, cuDevice, name, smCount); INSERT INTO TARGET_INFO_GPU VALUES (0,2,'A10',72);
    CREATE TABLE PROCESSES(globalPid, name); INSERT INTO PROCESSES VALUES (55<<24,'sim'),(56<<24,'other');
    CREATE TABLE ThreadNames(nameId, globalTid); INSERT INTO ThreadNames VALUES (3,(55<<24)+57);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid,
      demangledName, gridX, gridY, gridZ, registersPerThread, staticSharedMemory, dynamicSharedMemory);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (30,47,2,9,6,55<<24,1,8,4,1,40,100,28);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, globalPid, bytes, copyKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (50,60,2,55<<24,512,2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (20,25,(55<<24)+57,6,2);
    CREATE TABLE NVTX_EVENTS(start, end, eventType, text, textId, globalTid);
    INSERT INTO NVTX_EVENTS VALUES (10,NULL,59,NULL,3,(55<<24)+57),(11,NULL,34,'mark',NULL,0),
      (15,28,59,'aten::fft, op_id = 3',NULL,(55<<24)+57);)sql");
  const auto path = write("a?b%20.sqlite", bytes);
  const test::Gathered trace{path};
  EXPECT_EQ(trace.times(), (test::Times{{10, 60}, {15, 28}, {20, 25}, {30, 47}, {50, 60}}));
  const auto spans = trace.spans();
  EXPECT_EQ(spans.at(2).text, "cudaLaunchKernel");
  EXPECT_EQ(spans.at(4).text, "Memcpy DtoH");
  EXPECT_EQ(spans.at(4).bytes, 512U);
  EXPECT_EQ(
      trace.all<Spans>().at(0).arguments.at(spans.at(3).arguments - 1),
      (Arguments{{"grid", "[8, 4, 1]"}, {"registers per thread", 40}, {"shared memory", 128}}));
  EXPECT_EQ(trace.all<RunBegin>().at(0).devices,
            (std::vector<RunDevice>{{"cuda:2", "A10", true, 72}}));
  EXPECT_EQ(trace.all<Lanes>().at(0).processes, (std::vector<ProcessInfo>{{0, 55, "sim", "n4"}}));
  EXPECT_EQ(trace.all<Lanes>().at(0).names.at(0).name, "API calls · thread 57 (solver)");
  const Launchers launchers = test::answers_of(trace).launchers;
  EXPECT_EQ(launchers.operators.at(0).name, "aten::fft");
  EXPECT_EQ(launchers.ranges.at(0).time, 17);

  EXPECT_EQ(test::read_bytes(path), bytes);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator{folder.path()}), 1);
  export_trace([&](const auto& consume) { std::ranges::for_each(trace.events, consume); },
               folder.path() / "out.json");
  EXPECT_EQ(test::read_bytes(folder.path() / "out.json").find("hush"), std::string::npos);
}

TEST_F(Foreign, NsightsCopiesSayWhichSideIsPageable) {
  const test::Gathered trace = open(test::database_of(R"sql(
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, copyKind, srcKind, dstKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (1,2,1,0,2),(3,4,2,2,0),(5,6,1,1,2),(7,8,1,NULL,NULL);)sql"));
  std::vector<Arguments> lists = trace.all<Spans>().at(0).arguments;
  lists.emplace(lists.begin());
  std::vector<Arguments> each;
  for (const auto& copy : trace.spans()) {
    each.push_back(lists.at(copy.arguments));
  }
  EXPECT_EQ(
      each,
      (std::vector<Arguments>{
          Arguments{{"pageable", "source"}}, Arguments{{"pageable", "destination"}}, {}, {}}));
}

TEST_F(Foreign, AKernelGetsTheOccupancyThatItsLaunchAllows) {
  const auto last_three = [&](const std::string& launch) {
    const Arguments all =
        open(
            test::trace_text(
                {test::slice_text("kernel", "k", 0, 1, 2, R"("device":0,)" + launch)},
                R"("deviceProperties":[{"id":0,"computeMajor":8,"computeMinor":6,"warpSize":32}],)"))
            .all<Spans>()
            .at(0)
            .arguments.at(0);
    return Arguments{all.end() - 3, all.end()};
  };
  // An SM of 8.6 has 65,536 registers, 100 KiB and 1,536 threads.
  EXPECT_EQ(last_three(R"("block":[16,16,1],"registers per thread":128,"shared memory":0)"),
            (Arguments{{"resident blocks per SM", 2},
                       {"occupancy %", 33},
                       {"occupancy limited by", "registers"}}));
  EXPECT_EQ(last_three(R"("block":[128,1,1],"registers per thread":32,"shared memory":30000)"),
            (Arguments{{"resident blocks per SM", 3},
                       {"occupancy %", 25},
                       {"occupancy limited by", "shared memory"}}));
}

TEST_F(Foreign, AnOldNsightExportOpensAndACutOneIsRefused) {
  const std::string bytes = test::database_of(R"sql(
    CREATE TABLE StringIds(id, value); INSERT INTO StringIds VALUES (1,'scan');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, shortName);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (3,9,1),(NULL,4,1);)sql");
  EXPECT_EQ(open(bytes).spans().at(0).text, "scan");
  EXPECT_EQ(open(bytes).oddities()["without_time"], 1U);
  EXPECT_TRUE(test::refuses([&] { open(bytes.substr(0, 700)); }, {"incomplete"}));
  EXPECT_TRUE(
      test::refuses([&] { open(test::packed(test::Packing::zstd, {{"a", bytes}})); }, {"Unpack"}));
}

TEST_F(Foreign, ASmallFileThatWouldGiveEndlessTextIsRefused) {
  const auto with_column = [&](const std::string& column) {
    open(test::database_of(
        "CREATE TABLE NVTX_EVENTS(start); WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT "
        "500) INSERT INTO NVTX_EVENTS SELECT i FROM n; ALTER TABLE NVTX_EVENTS ADD " +
        column));
  };
  EXPECT_TRUE(test::refuses([&] { with_column("text AS (hex(zeroblob(9)))"); }, {"computed"}));
  EXPECT_TRUE(test::refuses([&] { with_column("text DEFAULT '" + std::string(900, 'a') + "'"); },
                            {"limit"}));

  const auto path = folder.path() / "names.pftrace";
  export_trace(
      [](const auto& consume) {
        consume(Spans{0, {std::string(300'000, 'n')}, std::vector<Span>(2000, {1, 2})});
      },
      path);
  EXPECT_TRUE(test::refuses([&] { const test::Gathered trace{path}; }, {"limit"}));
}

}  // namespace
}  // namespace cagtp::trace
