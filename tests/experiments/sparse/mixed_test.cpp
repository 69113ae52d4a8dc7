#include <cmath>

#include "engine/algorithms/sparse/matrices.hpp"
#include "engine/experiments/mixed/reference.hpp"
#include "engine/launches/launches.hpp"
#include "tests/experiments/sparse/fixture.hpp"

namespace cagtp::test {
namespace {

namespace mix = experiments::mix;

using Mixed = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(On, Mixed, both_devices, named_by_device);

TEST_P(Mixed, EveryModeIsRightAndReportsLatencies) {
  for (const char* arrival : {"one-by-one", "batches"}) {
    Rig rig{"mixed",
            GetParam(),
            {{"jobs", "21"}, {"n", "333"}, {"options", "515"}, {"arrival", arrival}}};
    for (const auto& mode : rig.modes()) {
      const auto metrics = rig.run(mode);
      EXPECT_LT(metrics.at("residual"), 1e-15) << mode;
      for (const std::string kind : {"spmv", "options"}) {
        EXPECT_GT(metrics.at(kind + "_p50_us"), 0.1) << mode;
        EXPECT_GE(metrics.at(kind + "_p99_us"), metrics.at(kind + "_p50_us")) << mode;
        EXPECT_LT(metrics.at(kind + "_p99_us"), 5e6) << mode;
      }
    }
    EXPECT_EQ(rig.plot("Latency of options").series.size(), rig.modes().size());
  }
}

TEST_P(Mixed, EdgeSizesAreRightInBothPrecisions) {
  for (Values settings : std::vector<Values>{{{"n", "1"}, {"options", "1"}},
                                             {{"n", "50"}, {"row-entries", "0"}},
                                             {{"n", "4097"}, {"row-entries", "3"}},
                                             {{"n", "300"}, {"row-entries", "300"}},
                                             {{"n", "9"}, {"spmv-share", "0"}},
                                             {{"n", "9"}, {"spmv-share", "1"}}}) {
    settings["jobs"] = "5";
    for (const auto& [precision, arrival] : Values{{"f32", "batches"}, {"f64", "one-by-one"}}) {
      settings["precision"] = precision;
      settings["arrival"] = arrival;
      Rig rig{"mixed", GetParam(), settings};
      for (const auto& mode : both_bodies) {
        EXPECT_LT(rig.run(mode).at("residual"), 1e-6) << testing::PrintToString(settings) << mode;
      }
    }
  }
}

/// Row 2 is all ones, row 4 has a single 3, and the others are empty.
Dataset one_long_row(std::uint32_t columns) {
  Entries entries{{{3, 1}, 3}};
  for (std::uint32_t column = 0; column < columns; ++column) {
    entries[{1, column}] = 1;
  }
  return matrix_of(3000, columns, entries);
}

TEST_P(Mixed, AVeryLongRowAmongEmptyOnesIsSharedAmongTasks) {
  constexpr double n = 100'003;
  const auto matrix = one_long_row(100'003);
  for (const std::string size : {"1000000", "5000"}) {
    Rig rig{"mixed", GetParam(), {{"jobs", "4"}, {"task-entries", size}}, matrix};
    for (const auto& mode : rig.modes()) {
      const auto metrics = rig.run(mode);
      EXPECT_DOUBLE_EQ(metrics.at("spmv_norm"), std::hypot(n, 3)) << mode;
      EXPECT_DOUBLE_EQ(metrics.at("spmv_ramp_norm"), std::hypot(n * (n + 1) / 2, 6)) << mode;
    }
    EXPECT_EQ(rig.trial.result("queue").tasks > 2 * n / 5000, size == "5000");
  }
}

TEST_P(Mixed, TwoProcessorsShareTheJobs) {
  Rig rig{"mixed", pair(), {{"jobs", "12"}, {"task-entries", "1000"}}, one_long_row(4000)};
  for (const char* mode : {"queue", "device-queue"}) {
    EXPECT_DOUBLE_EQ(rig.run(mode).at("spmv_norm"), std::hypot(4000, 3)) << mode;
  }
}

TEST_P(Mixed, JobsArriveAtTheChosenRate) {
  Rig rig{"mixed", GetParam(), {{"jobs", "100"}, {"n", "10"}, {"options", "1"}, {"rate", "2000"}}};
  rig.run("queue");
  // 99 exponential gaps of 0.5 ms: a mean of 49.5 ms and a deviation of 5.
  EXPECT_GT(rig.trial.result("queue").seconds, 0.03);
}

TEST_P(Mixed, TheKindWithPriorityEndsFirst) {
  for (const auto& [first, second] : Values{{"options", "spmv"}, {"spmv", "options"}}) {
    Rig rig{"mixed",
            GetParam(),
            {{"jobs", "100"}, {"arrival", "batches"}, {"priority", first}, {"sms", "1"}}};
    const auto metrics = rig.run("queue");
    EXPECT_LT(metrics.at(first + "_p90_us"), metrics.at(second + "_p50_us")) << first;
  }
}

TEST_P(Mixed, AStepRunsTheNextFewJobs) {
  Rig rig{"mixed", GetParam(), {{"jobs", "20"}, {"n", "10"}}};
  rig.trial.step("queue", {1, 1}, {.cupti = false});
  EXPECT_EQ(rig.traced_tasks(), 16);
  rig.trial.step("queue", {2, 2}, {.cupti = false});
  EXPECT_EQ(rig.traced_tasks(), 4);
}

TEST_P(Mixed, SweepsPlotEachModeAndEachPriority) {
  Rig sizes{"mixed", GetParam(), {{"jobs", "4"}, {"row-entries", "2"}, {"sweep", "size"}}};
  sizes.trial.survey({"queue", "grid"});
  EXPECT_EQ(sizes.plot("Time by size").series.at(1).y.size(), 4);

  Rig rates{"mixed", GetParam(), {{"jobs", "4"}, {"n", "10"}, {"sweep", "rate"}}};
  rates.trial.survey({"queue", "partitioned"});
  const auto series = rates.plot("Latency of options by arrival rate").series;
  ASSERT_EQ(series.size(), 4);
  EXPECT_EQ(series[1].name, "partitioned");
  EXPECT_EQ(series[3].name, "queue, options first");
}

TEST_P(Mixed, UnfitMatricesAndSizesAreRefusedWithTheCause) {
  EXPECT_TRUE(refuses(opening("mixed", GetParam(), {}, matrix_of(3, 0, {})), {"3 × 0", "empty"}));
  EXPECT_TRUE(refuses(opening("mixed", GetParam(), {}, matrix_of(2, 3, {{{1, 2}, NAN}})),
                      {"NaN", "row 2, column 3"}));
  EXPECT_TRUE(refuses(
      opening("mixed", GetParam(), {{"precision", "f32"}}, matrix_of(1, 1, {{{0, 0}, 1e100}})),
      {"f64"}));
  EXPECT_TRUE(
      refuses(opening("mixed", GetParam(), {{"n", "100000000000"}}), {"100000000000 ×", "memory"}));
}

TEST_P(Mixed, PublicMatricesGiveTheNormsThatSciPyDoes) {
  const auto folder = shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set.";
  }
  for (const PublicMatrix& matrix : public_matrices(*folder)) {
    for (const auto& [settings, tolerance] : std::vector<std::pair<Values, double>>{
             {{{"jobs", "6"}}, 1e-11},
             {{{"jobs", "6"}, {"task-entries", "700"}, {"arrival", "batches"}}, 1e-11},
             {{{"jobs", "6"}, {"precision", "f32"}, {"arrival", "batches"}}, 1e-4}}) {
      Rig rig{"mixed", GetParam(), settings, matrix.dataset};
      for (const auto& mode : both_bodies) {
        const auto metrics = rig.run(mode);
        EXPECT_NEAR(metrics.at("spmv_norm") / matrix.facts.at("norm2_A_ones").get<double>(), 1,
                    tolerance)
            << matrix.name << mode;
        EXPECT_NEAR(metrics.at("spmv_ramp_norm") / matrix.facts.at("norm2_A_ramp").get<double>(), 1,
                    tolerance)
            << matrix.name << mode;
      }
    }
  }
}

template <class T>
void expect_prices(const Device& on, const nlohmann::json& option, double relative,
                   double absolute) {
  const Buffer<T> terms{
      on, std::vector{option.at("S").get<T>(), option.at("K").get<T>(), option.at("r").get<T>(),
                      option.at("sigma").get<T>(), option.at("T").get<T>()}};
  const Buffer<T> prices{on, 2};
  const Buffer<mix::Stamp> ended{on, 1};
  Plan plan;
  plan.add(kernels::sparse::BlackScholes<T>{terms.data(), prices.data(), ended.data(), 1});
  open_launches(Standard::grid, on, mix::mixed_tasks<T>())->run(plan);
  const auto call = option.at("call").get<double>();
  const auto put = option.at("put").get<double>();
  EXPECT_NEAR(prices.at(0), call, relative * call + absolute) << option;
  EXPECT_NEAR(prices.at(1), put, relative * put + absolute) << option;
}

TEST_P(Mixed, PublicOptionPricesAreMetEvenFarOutOfTheMoney) {
  const auto folder = shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set.";
  }
  const auto options = expected_values(*folder).at("black_scholes");
  ASSERT_FALSE(options.empty());
  for (const auto& option : options) {
    expect_prices<double>(device(GetParam()), option, 1e-10, 0);
    expect_prices<float>(device(GetParam()), option, 1e-6, 3e-5);
  }
}

TEST(MixedCheck, CatchesOneWrongOrMissingValue) {
  const Device on = cpu(1);
  const auto matrix = sparse::random_matrix(20, 4, 1);
  mix::Workload<double> workload{on, matrix, {3, 2, 7}, 1000, 0};
  const mix::Reference<double> reference{workload, {}};
  const auto run = [&](std::size_t jobs) {
    workload.poison();
    open_launches(Standard::grid, on, mix::mixed_tasks<double>())->run(workload.plan(0, jobs, {}));
  };
  run(4);
  EXPECT_NE(reference.check().problem.find("lot 2"), std::string::npos);
  run(5);
  EXPECT_EQ(reference.check().problem, "");
  workload.y(2)[19] += 1e-12;
  EXPECT_NE(reference.check().problem.find("Row 20 of product 3"), std::string::npos);
}

}  // namespace
}  // namespace cagtp::test
