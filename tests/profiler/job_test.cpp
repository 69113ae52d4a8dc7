#include "engine/profiler/import/job.hpp"

#include <nlohmann/json.hpp>

#include "engine/profiler/analysis/difference.hpp"
#include "engine/trace/file.hpp"
#include "tests/profiler/trace_texts.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::trace {
namespace {

using Job = test::WithFiles;

test::Gathered open_job(const std::vector<std::filesystem::path>& paths) {
  test::Gathered job;
  job.opened = open_traces(paths, [&](Event event) { job.send(std::move(event)); });
  return job;
}

/// Three steps of 1 ms, each of which computes and then reduces until 900 µs.
std::string rank_trace(int rank, const std::string& host, long clock, long compute) {
  std::vector<std::string> events;
  for (long step = clock; step < clock + 3000; step += 1000) {
    events.push_back(test::slice_text("kernel", "work", 0, step, compute));
    events.push_back(test::slice_text("kernel", "ncclDevKernel_AllReduce(int)", 0,
                                      step + compute - 20, 920 - compute, "", 4));
  }
  return test::trace_text(events, R"("host_name":")" + host + R"(","distributedInfo":{"rank":)" +
                                      std::to_string(rank) + "},");
}

TEST_F(Job, ClocksAreAlignedAndTheLateRankIsTheFirstFinding) {
  write("a.json", rank_trace(2, "east", 7'000'100, 300));
  write("b.json", rank_trace(1, "west", 60, 800));
  write("c.json", rank_trace(0, "west", 100, 200));
  const test::Gathered job = open_job({folder.path()});
  std::vector<std::pair<int, Time>> shifts;
  shifts.reserve(job.opened.files.size());
  for (const JobFile& file : job.opened.files) {
    shifts.emplace_back(file.rank, file.shift);
  }
  EXPECT_EQ(shifts, (std::vector<std::pair<int, Time>>{{0, 0}, {1, 40'000}, {2, -7'000'000'000}}));
  EXPECT_EQ(job.stats().runs.at(0).duration, 2'900'000);

  const Answers answers = test::answers_of(job);
  const GpuTime& gpu = answers.gpus.at(2);
  EXPECT_EQ(gpu.host, "east");
  EXPECT_EQ((std::array{gpu.compute, gpu.communication, gpu.exposed(), gpu.idle}),
            (std::array<Time, 4>{900'000, 1'860'000, 1'800'000, 200'000}));
  ASSERT_EQ(answers.collectives.matched.size(), 3U);
  EXPECT_EQ(answers.collectives.matched[1].waits,
            (std::vector<std::pair<int, Time>>{{0, 600'000}, {1, 0}, {2, 500'000}}));
  EXPECT_TRUE(
      answers.findings.at(0).text.starts_with("The straggler is rank 1: it came last to 3 of 3"));
}

TEST_F(Job, ASlowStartDoesNotHideTheRankThatIsLateInEveryStep) {
  for (const int rank : {0, 1}) {
    std::vector events{test::slice_text("x", "import", 1, 1, 900'000),
                       test::slice_text("x", "gloo:all_reduce", 1, 1'000'000 - rank * 50'000,
                                        100 + rank * 50'000)};
    for (long step = 1'001'000; step < 1'011'000; step += 1000) {
      events.push_back(test::slice_text("x",
                                        "gloo:all_reduce, op_id = " + std::to_string(step + rank),
                                        1, step + rank * 400L, 500 - rank * 400L));
    }
    write("rank" + std::to_string(rank) + ".json", test::trace_text(events));
  }
  const std::string first = test::answers_of(open_job({folder.path()})).findings.at(0).text;
  EXPECT_TRUE(first.starts_with("The straggler is rank 1: it came last to 10 of 10")) << first;
}

TEST_F(Job, ALaterFileOfOneRankStaysLater) {
  const test::Gathered job = open_job(
      {write("a.json", rank_trace(0, "", 10, 200)), write("b.json", rank_trace(0, "", 9010, 200))});
  EXPECT_EQ(job.stats().runs.at(0).duration, 11'900'000);
}

TEST_F(Job, AFoldersOtherFilesAreLeftOutAndANamedOneIsRefused) {
  const auto first =
      write("rank10.json", test::trace_text({test::slice_text("kernel", "k", 0, 5, 4)}));
  FileWriter second{folder.path() / "rank9.cagtp"};
  second.send(RunBegin{.run = 3, .kinds = {"fold"}});
  second.send(Tasks{3, {{.started = 10, .ended = 20}}});
  second.close();
  const auto other = write("settings.json", R"({"a":1})");
  const test::Gathered job = open_job({folder.path(), first});
  ASSERT_EQ(job.opened.files.size(), 2U);
  EXPECT_EQ(job.opened.files[0].rank, 9);
  EXPECT_EQ(job.stats().kernel_ns, 4000);
  EXPECT_EQ(job.stats().runs.at(0).tasks_by_kind.at("fold"), 1U);
  EXPECT_NE(job.all<Notice>().back().text.find("settings.json"), std::string::npos);
  EXPECT_TRUE(test::refuses([&] { open_job({first, other}); }, {"settings.json"}));
  EXPECT_TRUE(open_traces(
                  {folder.path()}, [](const Event&) { FAIL(); }, [](double) { return false; })
                  .cancelled);
}

TEST_F(Job, AKernelCountsForItsInnermostOperatorAndForEveryRange) {
  using test::slice_text;
  const Launchers launchers =
      test::answers_of(
          open(test::trace_text(
              {slice_text("nvtx", "step", 9, 1, 90), slice_text("nvtx", "step", 9, 2, 20),
               slice_text("cpu_op", "linear", 9, 3, 40), slice_text("cpu_op", "mm", 9, 4, 10),
               slice_text("python_function", "f", 9, 5, 4),
               slice_text("runtime", "go", 9, 6, 1, R"("correlation":1)"),
               slice_text("runtime", "go", 9, 20, 1, R"("correlation":2)"),
               slice_text("kernel", "k", 0, 50, 7, R"("correlation":1)"),
               slice_text("kernel", "k", 0, 60, 2, R"("correlation":2)"),
               slice_text("kernel", "k", 0, 70, 1)})))
          .launchers;
  ASSERT_EQ(launchers.operators.size(), 2U);
  EXPECT_EQ(launchers.operators[0].name, "mm");
  EXPECT_EQ(launchers.operators[1].time, 2000);
  EXPECT_EQ(launchers.ranges.at(0).time, 9000);
  EXPECT_EQ(launchers.without_operator, 1U);
}

TEST_F(Job, TheDifferencePairsKernelsThatToolsSpellDifferently) {
  const auto with = [&](const std::vector<std::string>& names) {
    std::vector<std::string> events;
    events.reserve(names.size());
    for (const std::string& name : names) {
      events.push_back(test::slice_text("kernel", name, 0, 1, std::ssize(events) + 1));
    }
    return test::answers_of(open(test::trace_text(events)));
  };
  const Difference result =
      difference(with({"void a::(anonymous namespace)::f<4ul, true>(float const*)",
                       "void a::(anonymous namespace)::f<8ul, true>(float const*)", "_Z4scanPf",
                       "void b::g<{lambda()#1}>(int)", "mine"}),
                 with({"void a::<unnamed>::f<(unsigned long)4, (bool)1>(const float *)",
                       "void a::<unnamed>::f<(unsigned long)8, (bool)1>(const float *)",
                       "scan(float *)", "g", "theirs"}))
          .value_or(Difference{});
  ASSERT_EQ(result.rows.size(), 6U);
  for (const Difference::Row& row : result.rows) {
    EXPECT_EQ(row.change(), row.name == "mine"     ? 5000
                            : row.name == "theirs" ? -5000
                                                   : 0)
        << row.name;
  }
}

TEST_F(Job, StepsAreComparedAndNotStartUpOrTheirNumber) {
  const auto program = [&](long steps, long multiply, long start_up, bool marked) {
    std::vector<std::string> events;
    if (start_up > 0) {
      events.push_back(test::slice_text("kernel", "initialise", 0, 1, start_up));
    }
    for (long step = 1; step <= steps; ++step) {
      events.push_back(test::slice_text("kernel", "multiply", 0, 1000 * step, multiply));
      events.push_back(test::slice_text("kernel", "add", 0, 1000 * step + 500, 20));
      if (marked) {
        events.push_back(test::slice_text("user_annotation", "ProfilerStep#" + std::to_string(step),
                                          1, 1000 * step, 1000));
      }
    }
    return test::answers_of(open(test::trace_text(events)));
  };
  const auto found =
      difference(program(20, 90, 500, false), program(7, 80, 9, false)).value_or(Difference{});
  EXPECT_EQ(found.growth, 0.1);
  EXPECT_TRUE(found.steps_inferred);
  ASSERT_EQ(found.rows.size(), 2U);
  EXPECT_EQ(found.rows[0].change(), 10'000);

  const auto stated =
      difference(program(2, 130, 0, true), program(1, 80, 0, true)).value_or(Difference{});
  EXPECT_EQ(stated.growth, 0.5);
  EXPECT_EQ(stated.basis(), "Per step, of 2 and 1: ");

  const auto whole =
      difference(program(2, 80, 0, false), program(1, 80, 0, false)).value_or(Difference{});
  EXPECT_EQ(whole.growth, 1);
  EXPECT_EQ(whole.steps, 0U);
}

TEST(PublicProfiles, AreRightToTheNanosecond) {
  const auto data = test::shared_data();
  if (!data) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  using nlohmann::json;
  const json profiles = json::parse(test::read_bytes(*data / "expected.json")).at("profiles");
  ASSERT_FALSE(profiles.empty());
  for (const auto& [name, expected] : profiles.items()) {
    SCOPED_TRACE(name);
    const test::Gathered job = open_job({*data / name});
    const Answers answers = test::answers_of(job);
    if (expected.contains("gpus")) {
      EXPECT_EQ(job.stats().kernels, expected["kernel_count"]);
      EXPECT_EQ(job.stats().kernel_ns, expected["kernel_total_ns"]);
      json gpus;
      for (const GpuTime& gpu : answers.gpus) {
        gpus.push_back({{"rank", gpu.rank.number},
                        {"device", gpu.device},
                        {"kernels", gpu.kernels},
                        {"kernel_ns", gpu.kernel_time},
                        {"busy_ns", gpu.busy},
                        {"communication_ns", gpu.communication},
                        {"exposed_communication_ns", gpu.exposed()}});
      }
      EXPECT_EQ(gpus, expected["gpus"]);
      continue;
    }
    json operators;
    for (const KernelsOf& each : answers.launchers.operators) {
      if (expected["operators"].contains(each.name)) {
        operators[each.name] = {{"kernels", each.kernels}, {"kernel_ns", each.time}};
      }
    }
    EXPECT_EQ(operators, expected["operators"]);
    EXPECT_EQ(answers.launchers.without_operator, expected["kernels_without_operator"]);

    const auto kernel =
        std::ranges::max(job.spans(Span::Category::kernel), {},
                         [](const Span& span) { return span.ended - span.started; });
    json launch;
    const Spans spans = job.all<Spans>().at(0);
    for (const auto& [key, value] : spans.arguments.at(kernel.arguments - 1)) {
      std::visit([&, &label = key](const auto& held) { launch[label] = held; }, value);
    }
    EXPECT_EQ((json{{"grid", json::parse(launch["grid"].get<std::string>())},
                    {"block", json::parse(launch["block"].get<std::string>())},
                    {"registers", launch["registers per thread"]},
                    {"shared_bytes", launch["shared memory"]}}),
              expected["longest_kernel"]);
  }
}

}  // namespace
}  // namespace cagtp::trace
