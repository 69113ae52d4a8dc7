#include <cmath>

#include "engine/algorithms/probes/model.hpp"
#include "engine/experiments/granularity/sweeps.hpp"
#include "engine/experiments/registry.hpp"
#include "engine/harness/comparison.hpp"
#include "engine/harness/modes.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::test {
namespace {

using namespace experiments;

TEST(TrialRunner, StepRunsOneIterationAndMayChangeMode) {
  const RunConfig config{experiments::built_in(),
                         {.experiment = "kmeans",
                          .device = "cpu:2",
                          .parameters = {{"k", "3"}, {"starts", "1"}, {"iterations", "2"}}}};
  Datasets datasets;
  Events events;
  Interrupt never;
  TrialRunner trial{config, config.dataset(datasets), events, never};
  trial.step("queue", {1, 1}, {});
  trial.step("grid", {2, 2}, {});
  trial.step("queue", {3, 3}, {});
  const auto maps = events.of<trace::Image>();
  ASSERT_EQ(maps.size(), 3);
  EXPECT_TRUE(maps[0].caption.starts_with("Start 1, iteration 1:"));
  EXPECT_TRUE(maps[1].caption.starts_with("Start 1, iteration 2:"));
  EXPECT_NE(maps[1].pixels, maps[0].pixels);
  EXPECT_EQ(maps[2].pixels, maps[0].pixels);
}

TEST(Granularity, SweepsEachModeAndPlotsTheModelBesideIt) {
  Events events;
  Interrupt never;
  TrialRunner trial{
      RunConfig{experiments::built_in(), {.experiment = "granularity", .device = "cpu:1"}}, nullptr,
      events, never};
  trial.survey({"device-queue", "grid"});
  std::map<std::string, trace::Plot> plots;
  for (const auto& plot : events.of<trace::Plot>()) {
    plots[plot.title] = plot;
  }
  ASSERT_EQ(plots["Efficiency by task length"].series.size(), 2);
  for (const auto& series : plots["Efficiency by task length"].series) {
    // A task spins for its whole length, so no mode can pass 100%.
    EXPECT_GT(std::ranges::min(series.y), 0);
    EXPECT_LE(std::ranges::max(series.y), 100);
  }
  EXPECT_EQ(plots["Efficiency by batch size"].series.size(), 2);
  for (const char* title : {"Model of dispatch", "Model of chain"}) {
    EXPECT_EQ(std::ranges::count(plots[title].series, true, &trace::Series::predicted), 2);
  }
}

TEST(Granularity, CrossingIsInterpolatedOnALogarithmicAxis) {
  const trace::Series curve{.x = {1, 4, 16}, .y = {20, 40, 60}};
  EXPECT_NEAR(crossing(curve, 50).value_or(0), 8, 1e-12);
  EXPECT_EQ(crossing(curve, 10), 1);
  EXPECT_EQ(crossing(curve, 70), std::nullopt);
}

TEST(Model, TakesTheSlowerOfIssuingAndWorking) {
  const probes::Model model{
      .start = 1, .per_task = 2, .growth = 0.5, .gap = 3, .knee = 100, .lanes = 10};
  EXPECT_DOUBLE_EQ(model.seconds(50, 0), 1 + 50 * 2);
  EXPECT_DOUBLE_EQ(model.seconds(400, 1), 1 + 400 * (2 + 2 * 0.5));
  EXPECT_DOUBLE_EQ(model.seconds(51, 97), 1 + 6 * 100);
}

trace::ModeResult timed(const char* mode, bool pool, double seconds) {
  return {.mode = mode,
          .pool = pool,
          .seconds = seconds,
          .fastest = seconds,
          .slowest = seconds,
          .repeats = 1,
          .verified = true};
}

TEST(Headline, IsFirstAgainstTheFastestLaunchesAndShowsALoss) {
  const trace::Comparison all{.modes = {timed("queue", true, 4), timed("device-queue", true, 1),
                                        timed("streams", false, 90), timed("grid", false, 3),
                                        timed("graph", false, 2)}};
  const auto headline = [](trace::Comparison comparison, const char* pool, const char* beside) {
    write_headline(comparison, {.gpu = true, .library = "cuBLAS"}, pool, beside);
    return comparison.headline;
  };
  EXPECT_EQ(headline(all, "", ""),
            "device-queue is 2.00× as fast as graph, the fastest launches of the same tasks.");
  EXPECT_EQ(headline(all, "queue", "streams"),
            "queue loses: it takes 2.00× as long as graph, the fastest launches of the same tasks. "
            "It is 22.5× as fast as streams.");
  trace::Comparison with_library = all;
  with_library.modes.push_back(timed("library", false, 0.5));
  EXPECT_EQ(headline(with_library, "", ""),
            "device-queue is 2.00× as fast as graph, the fastest launches of the same tasks. It "
            "takes 2.00× as long as the library (cuBLAS), which has its own kernels.");
  trace::Comparison wrong = all;
  wrong.modes[1].verified = false;
  EXPECT_EQ(headline(wrong, "", ""), "device-queue gave a wrong result.");
  wrong.modes[3].verified = false;
  EXPECT_EQ(headline(wrong, "", ""), "device-queue and grid gave wrong results.");
}

TEST(Headline, ADifferenceWithinTheSpreadIsATieButOneSlowRepeatMakesNone) {
  const auto headline = [](double fastest, double median, double slowest) {
    trace::Comparison comparison{
        .modes = {{"queue", true, "", median, fastest, slowest, 9, 1, true},
                  {"grid", false, "", 10, 9.8, 10.3, 9, 1, true}}};
    write_headline(comparison, {}, "", "");
    EXPECT_EQ(comparison.tie, comparison.headline.find("ties") != std::string::npos);
    return comparison.headline;
  };
  EXPECT_EQ(headline(9.4, 9.7, 9.9), "queue ties with grid.");
  EXPECT_EQ(headline(9.4, 9.5, 9.6), "queue is 1.05× as fast as grid.");
  EXPECT_EQ(headline(4.9, 5, 30), "queue is 2.00× as fast as grid.");
}

TEST(Headline, GivesAReasonThatComesFromTheTwoTraces) {
  trace::Comparison all{.modes = {timed("device-queue", true, 1), timed("grid", false, 3)}};
  for (trace::ModeResult& mode : all.modes) {
    mode.tasks = 100;
  }
  // 100 tasks, `at_once` at a time, with a pause before each wave.
  const auto traced = [](int at_once, trace::Time length, trace::Time pause) {
    trace::Tasks tasks;
    for (int task = 0; task < 100; ++task) {
      const trace::Time started = task / at_once * (length + pause) + pause;
      tasks.records.push_back({.started = started, .ended = started + length});
    }
    ShapeSink sink;
    sink.send(tasks);
    return sink.shape(static_cast<double>(tasks.records.back().ended) * 1e-9);
  };
  const auto reason = [&](const RunShape& grid) {
    write_headline(all, {.shapes = {{"device-queue", traced(20, 2000, 200)}, {"grid", grid}}}, "",
                   "");
    return all.reason;
  };
  EXPECT_EQ(reason(traced(20, 2000, 4000)),
            "On the same tasks, the pool saves 2.00 s (20.0 ms per task). In their traces, no task "
            "is running for 20.0 µs in grid, against 1.00 µs in device-queue.");
  EXPECT_TRUE(reason(traced(20, 5000, 200)).find("a task takes 5.00 µs in grid, against 2.00 µs") !=
              std::string::npos);
  EXPECT_TRUE(reason(traced(5, 2000, 0))
                  .ends_with("grid keeps 5.0 tasks running at once, against 20 in device-queue."));
  RunShape straggling = traced(5, 2000, 0);
  straggling.longest_task = 30e-6;
  EXPECT_TRUE(
      reason(straggling)
          .ends_with("the longest task takes 30.0 µs in grid, against 2.00 µs in device-queue."));
  RunShape slowed = traced(20, 2000, 0);
  slowed.idle = 30;
  EXPECT_TRUE(reason(slowed).ends_with("Tracing slows grid too much to show why."));
  EXPECT_TRUE(reason(traced(50, 2000, 0)).ends_with("the traces do not show why."));

  all.modes[0].seconds = 4;
  write_headline(all, {true, "", 132, 4}, "", "");
  EXPECT_EQ(all.reason, "The pool is held to 4 of the 132 SMs, and grid is not.");
  all.modes[1].tasks = 10;
  write_headline(all, {}, "", "");
  EXPECT_TRUE(all.reason.starts_with("They divide the work differently"));
}

TEST(Headline, SaysWhatWentThroughTheHost) {
  const auto reason = [](bool large_leaves, std::size_t capacity) {
    constexpr std::uint32_t size = 5000;
    const Device device = cpu(2);
    const Buffer<std::uint32_t> visits{device, size};
    Pool<Tree, Large> pool{device, {.queue_capacity = capacity}};
    ShapeSink sink;
    Recorder recorder{sink, pool.describe(), device};
    pool.record_to(&recorder);
    recorder.begin();
    pool.wait(pool.submit(Tree{visits.data(), 0, size, 70, large_leaves}));
    pool.record_to(nullptr);
    recorder.finish();
    RunShape shape = sink.shape(0);
    // However the threads were scheduled, a relay then counts as long.
    shape.task_seconds = 1e-15;
    trace::Comparison all{.modes = {timed("device-queue", true, 3), timed("grid", false, 1)}};
    write_headline(all, {.shapes = {{"device-queue", shape}}}, "", "");
    return all.reason;
  };
  for (const bool large_leaves : {false, true}) {
    EXPECT_TRUE(reason(large_leaves, 16)
                    .ends_with("Raise queue-capacity towards its " +
                               std::string{large_leaves ? "9,928" : "5,000"} + " tasks."));
    EXPECT_EQ(reason(large_leaves, 8192).find("host"), std::string::npos);
  }
}

TEST(Headline, SaysWhereTwoVariantsDiffer) {
  trace::Comparison all{.modes = {timed("double-slot", true, 1), timed("queue", true, 2)}};
  for (trace::ModeResult& mode : all.modes) {
    mode.tasks = 20;
  }
  // 20 tasks of 10 µs on two workers. Each is filled `early` before it starts.
  const auto traced = [](trace::Time pause, trace::Time early, bool backlog) {
    trace::Tasks tasks;
    for (int task = 0; task < 20; ++task) {
      const trace::Time started = 20'000 + task / 2 * (10'000 + pause);
      tasks.records.push_back({.submitted = backlog ? 1 : started - pause,
                               .started = started,
                               .ended = started + 10'000,
                               .filling = {started - early, started},
                               .worker = static_cast<std::uint16_t>(task % 2)});
    }
    ShapeSink sink;
    sink.send(tasks);
    return sink.shape(static_cast<double>(tasks.records.back().ended) * 1e-9);
  };
  const auto reason = [&](const RunShape& faster, const RunShape& slower) {
    write_headline(all, {.shapes = {{"double-slot", faster}, {"queue", slower}}}, "double-slot",
                   "queue");
    return all.reason;
  };
  EXPECT_EQ(
      reason(traced(600, 8000, true), traced(3500, 1500, true)),
      "On the same tasks, double-slot saves 1.00 s against queue (50.0 ms per task). In their "
      "traces, double-slot saves 2.90 µs between two tasks of a worker, because the next is "
      "already in its slot.");
  EXPECT_EQ(all.headline, "double-slot is 2.00× as fast as queue.");
  EXPECT_TRUE(reason(traced(600, 300, true), traced(3500, 1500, true)).ends_with("of a worker."));
  EXPECT_TRUE(reason(traced(1700, 1500, false), traced(3500, 1500, false))
                  .ends_with("its slot after 200 ns in double-slot, against 2.00 µs in queue."));

  all.modes.push_back(timed("grid", false, 0.5));
  EXPECT_TRUE(reason(traced(600, 8000, true), traced(3500, 1500, true)).ends_with("in its slot."));
  EXPECT_EQ(all.headline,
            "double-slot loses: it takes 2.00× as long as grid. It is 2.00× as fast as queue.");
}

TEST(Parameters, TakeValuesAsPeopleTypeThemOrSayWhyNot) {
  const auto& declared = experiments::built_in().find("Round_Trip").info.parameters;
  const Parameters typed{declared,
                         {{"TASKS", " 2e4 "}, {"task_us", "+0.50"}, {"policy", "Round_Robin"}}};
  EXPECT_EQ(typed.integer("tasks"), 20'000);
  EXPECT_EQ(typed.text("task-us"), "0.5");
  EXPECT_EQ(typed.text("policy"), "round-robin");
  const auto refused = [&](const char* name, const char* value, const char* words) {
    return refuses([&] { Parameters{declared, {{name, value}}}; }, {words});
  };
  EXPECT_TRUE(refused("tasks", "1,000", "without separators"));
  EXPECT_TRUE(refused("tasks", "2.5", "whole number"));
  EXPECT_TRUE(refused("tasks", "0", "from 1 to"));
  EXPECT_TRUE(refused("task-us", "nan", "must be a number"));
  EXPECT_TRUE(refused("policy", "fair", "least-loaded, round-robin, affinity"));
  EXPECT_TRUE(refused("k", "3", "tasks, task-us"));
}

TEST(Parameters, PartitionsAreParsedOrRefused) {
  const auto partitions = parse_partitions("100:assign, 32 : Update+check,4");
  ASSERT_EQ(partitions.size(), 3);
  EXPECT_EQ(partitions[1].sms, 32);
  EXPECT_EQ(partitions[1].kinds, (std::vector<std::string>{"update", "check"}));
  EXPECT_TRUE(partitions[2].kinds.empty());
  EXPECT_TRUE(refuses([] { parse_partitions("assign:100"); }, {"number of SMs"}));
}

}  // namespace
}  // namespace cagtp::test
