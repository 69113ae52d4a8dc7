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

TEST(Trial, StepRunsOneIterationAndMayChangeMode) {
  const RunConfig config{experiments::built_in(),
                         {.experiment = "kmeans",
                          .device = "cpu:2",
                          .parameters = {{"k", "3"}, {"starts", "1"}, {"iterations", "2"}}}};
  Datasets datasets;
  Events events;
  Interrupt never;
  Trial trial{config, config.dataset(datasets), events, never};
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
  Trial trial{RunConfig{experiments::built_in(), {.experiment = "granularity", .device = "cpu:1"}},
              nullptr, events, never};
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

TEST(Headline, IsAgainstTheFastestStandardModeAndShowsALoss) {
  const trace::Comparison all{.modes = {timed("queue", true, 4), timed("device-queue", true, 1),
                                        timed("streams", false, 90), timed("grid", false, 3),
                                        timed("graph", false, 2)}};
  const auto headline = [](trace::Comparison comparison, const char* pool, const char* standard) {
    write_headline(comparison, {.gpu = true}, pool, standard);
    return comparison.headline;
  };
  EXPECT_EQ(headline(all, "", ""),
            "device-queue is 2.00× as fast as graph, the fastest standard mode.");
  EXPECT_EQ(headline(all, "queue", ""),
            "queue loses: it takes 2.00× as long as graph, the fastest standard mode.");
  EXPECT_EQ(headline(all, "queue", "streams"), "queue is 22.5× as fast as streams.");
  trace::Comparison wrong = all;
  wrong.modes[1].verified = false;
  EXPECT_EQ(headline(wrong, "", ""), "device-queue gave a wrong result.");
}

TEST(Headline, GivesAReasonThatFitsWhatWasMeasured) {
  trace::Comparison all{.modes = {timed("queue", true, 4), timed("device-queue", true, 1),
                                  timed("streams", false, 90), timed("grid", false, 3),
                                  timed("graph", false, 1.05), timed("library", false, 0.5)}};
  for (trace::ModeResult& mode : all.modes) {
    mode.tasks = 1000;
  }
  const auto reason = [&](const char* pool, const char* standard, int pool_sms = 0) {
    write_headline(all, {true, "cuBLAS gemm", 132, pool_sms}, pool, standard);
    return all.reason;
  };
  EXPECT_EQ(reason("device-queue", "streams"),
            "On the same tasks, the pool saves 89.0 s (89.0 ms per task): device-queue keeps its "
            "workers running, while streams launches a kernel for each.");
  EXPECT_EQ(
      reason("queue", "grid"),
      "On the same tasks, the pool loses 1.00 s (1.00 ms per task): queue passes each through "
      "the host, while grid leaves each batch to the GPU's block scheduler.");
  EXPECT_EQ(reason("", ""),
            "The library (cuBLAS gemm) does not run the pool's tasks, so this compares their code "
            "too, not dispatch alone; the same tasks take 1.05 s in graph.");
  EXPECT_EQ(reason("queue", "grid", 4), "The pool is held to 4 of the 132 SMs, and grid is not.");
  EXPECT_TRUE(reason("", "graph").ends_with("may be noise."));
  all.modes[3].tasks = 10;
  EXPECT_TRUE(reason("", "grid").starts_with("They divide the work differently"));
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
