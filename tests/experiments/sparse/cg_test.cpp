#include <cmath>

#include "engine/algorithms/sparse/matrices.hpp"
#include "engine/experiments/cg/reference.hpp"
#include "tests/experiments/sparse/fixture.hpp"

namespace cagtp::test {
namespace {

using Cg = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(On, Cg, both_devices, named_by_device);

TEST_P(Cg, EveryModeFindsTheSolutionAndTheTasksGiveTheSameBits) {
  Rig rig{"cg", GetParam(), {{"n", "1501"}, {"tasks", "7"}}};
  const auto first = rig.run("queue");
  for (const auto& mode : rig.modes()) {
    const auto metrics = rig.run(mode);
    EXPECT_EQ(metrics.at("converged"), 1) << mode;
    EXPECT_LT(metrics.at("residual"), 1.01e-10) << mode;
    EXPECT_LT(metrics.at("error"), 1e-7) << mode;
    EXPECT_NEAR(metrics.at("iterations"), first.at("iterations"), 1) << mode;
    EXPECT_TRUE(mode == "library" || metrics == first) << mode;
  }
}

TEST_P(Cg, SinglePrecisionAndTinySystemsAreSolved) {
  for (const char* precision : {"f32", "f64"}) {
    for (const char* n : {"1", "2", "257"}) {
      Rig rig{"cg", GetParam(), {{"n", n}, {"precision", precision}}};
      for (const auto& mode : both_bodies) {
        const auto metrics = rig.run(mode);
        EXPECT_LT(metrics.at("error"), 1e-4) << n << precision << mode;
        EXPECT_LE(metrics.at("iterations"), std::stoi(n) + 1) << n << precision << mode;
      }
    }
  }
}

TEST_P(Cg, AFixedCountRunsExactlyThatManyIterations) {
  for (const int count : {1, 33, 70}) {
    Rig rig{
        "cg", GetParam(), {{"n", "900"}, {"stop", "never"}, {"iterations", std::to_string(count)}}};
    for (const auto& mode : both_bodies) {
      EXPECT_EQ(rig.run(mode).at("iterations"), count) << mode;
    }
    rig.trial.trace("grid", {1, 1}, {.cupti = false});
    rig.run("grid");
    EXPECT_EQ(rig.traced_tasks(), rig.trial.result("grid").tasks);
  }
}

TEST_P(Cg, IteratingPastTheSolutionDoesNoHarm) {
  for (const char* precision : {"f32", "f64"}) {
    for (const char* n : {"1", "30"}) {
      Rig rig{"cg",
              GetParam(),
              {{"n", n}, {"stop", "never"}, {"iterations", "500"}, {"precision", precision}}};
      for (const auto& mode : both_bodies) {
        EXPECT_LT(rig.run(mode).at("error"), 1e-5) << n << precision << mode;
      }
    }
  }
}

TEST_P(Cg, OnlyAnAnswerThatMeetsTheToleranceIsVerified) {
  const auto problem_of = [](const Values& values, const std::optional<Dataset>& dataset = {}) {
    Rig rig{"cg", GetParam(), values, dataset};
    rig.trial.measure({"device-queue"}, {1, 1});
    const trace::ModeResult result = rig.trial.result("device-queue");
    EXPECT_EQ(result.metrics.at("converged"), result.verified ? 1 : 0);
    return result.problem;
  };
  EXPECT_TRUE(problem_of({{"n", "900"}, {"iterations", "5"}}).starts_with("After 5 iterations"));
  EXPECT_TRUE(problem_of({{"n", "900"}, {"precision", "f32"}, {"tolerance", "1e-9"}})
                  .starts_with("Rounding stopped the true residual"));
  EXPECT_EQ(problem_of({{"n", "900"}, {"precision", "f32"}, {"tolerance", "3e-6"}}), "");

  // One penalised row makes up all of the residual.
  Entries chain;
  for (std::uint32_t i = 0; i < 33; ++i) {
    chain[{i, i}] = i == 7 ? 1e22 : 2.1;
    if (i > 0) {
      chain[{i, i - 1}] = chain[{i - 1, i}] = -1;
    }
  }
  for (const char* precision : {"f64", "f32"}) {
    EXPECT_NE(problem_of({{"precision", precision}}, matrix_of(33, 33, chain)).find("error of"),
              std::string::npos);
  }
}

TEST_P(Cg, AMatrixThatUnderflowsGivesNoVerifiedResultInAnyExperiment) {
  const Dataset tiny = matrix_of(2, 2, {{{0, 0}, 1}, {{1, 1}, 3e-47}});
  for (const char* experiment : {"cg", "cholesky"}) {
    EXPECT_TRUE(refuses(opening(experiment, GetParam(), {{"precision", "f32"}}, tiny),
                        {"underflows in f32", "row 2"}));
  }
  for (const char* experiment : {"gemm", "mixed"}) {
    Rig rig{experiment, GetParam(), {{"precision", "f32"}, {"n", "8"}}, tiny};
    rig.trial.measure({"grid"}, {1, 1});
    EXPECT_NE(rig.trial.result("grid").problem.find("underflows in f32"), std::string::npos);
    Rig{experiment, GetParam(), {{"precision", "f64"}, {"n", "8"}}, tiny}.run("grid");
  }
}

// Jacobi leaves an arrow matrix three distinct eigenvalues, however its diagonal varies.
TEST_P(Cg, AnArrowMatrixWithOneVeryLongRowTakesThreeIterations) {
  constexpr std::uint32_t n = 20'001;
  Entries entries{{{0, 0}, n}};
  for (std::uint32_t i = 1; i < n; ++i) {
    entries[{0, i}] = entries[{i, 0}] = 1;
    entries[{i, i}] = 2 + i % 97;
  }
  Rig rig{"cg", GetParam(), {{"tolerance", "1e-8"}}, matrix_of(n, n, entries)};
  for (const auto& mode : both_bodies) {
    EXPECT_EQ(rig.run(mode).at("iterations"), 3) << mode;
  }
}

TEST_P(Cg, TwoProcessorsShareASolve) {
  Rig rig{"cg", pair(), {{"n", "900"}, {"tasks", "9"}}};
  for (const char* mode : {"queue", "device-queue"}) {
    EXPECT_LT(rig.run(mode).at("error"), 1e-7) << mode;
  }
}

TEST_P(Cg, EachStepAddsOneIterationToTheCurve) {
  Rig rig{"cg", GetParam(), {{"n", "400"}}};
  const auto matrix = sparse::poisson_matrix(400);
  const auto textbook = experiments::conjugate::textbook_residuals({matrix, 0});
  for (std::uint32_t step = 1; step <= 3; ++step) {
    rig.trial.step("queue", {step, step}, {.cupti = false});
    const auto curve = rig.plot("Residual").series.at(0).y;
    ASSERT_EQ(curve.size(), step + 1);
    EXPECT_NEAR(curve.back(), textbook[step], 1e-12);
  }
}

TEST_P(Cg, AnIndefiniteMatrixWithAPositiveDiagonalIsRefusedInEveryMode) {
  Rig rig{
      "cg", GetParam(), {}, matrix_of(2, 2, {{{0, 0}, 1}, {{0, 1}, 2}, {{1, 0}, 2}, {{1, 1}, 1}})};
  for (const auto& mode : rig.modes()) {
    EXPECT_TRUE(refuses([&] { rig.run(mode); }, {"a.mtx", "2 × 2", "not positive definite"}))
        << mode;
  }
}

TEST_P(Cg, UnfitMatricesAndSizesAreRefusedWithTheCause) {
  EXPECT_TRUE(refuses(opening("cg", GetParam(), {}, matrix_of(2, 3, {})), {"2 × 3", "not square"}));
  EXPECT_TRUE(refuses(opening("cg", GetParam(), {}, matrix_of(0, 0, {})), {"empty"}));
  EXPECT_TRUE(refuses(
      opening("cg", GetParam(), {}, matrix_of(2, 2, {{{0, 0}, 2}, {{0, 1}, 1}, {{1, 1}, 2}})),
      {"not symmetric", "row 1, column 2"}));
  EXPECT_TRUE(refuses(opening("cg", GetParam(), {}, matrix_of(2, 2, {{{0, 0}, 2}, {{1, 1}, NAN}})),
                      {"NaN", "row 2, column 2"}));
  EXPECT_TRUE(refuses(opening("cg", GetParam(), {}, matrix_of(2, 2, {{{0, 0}, 2}})),
                      {"not positive definite", "column 2"}));
  EXPECT_TRUE(
      refuses(opening("cg", GetParam(), {{"precision", "f32"}}, matrix_of(1, 1, {{{0, 0}, 1e100}})),
              {"f64"}));
  EXPECT_TRUE(
      refuses(opening("cg", GetParam(), {{"n", "100000000000"}}), {"100000000000 rows", "memory"}));
}

TEST_P(Cg, PublicMatricesAreSolvedIfPositiveDefiniteAndOtherwiseRefused) {
  const auto folder = shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set.";
  }
  for (const PublicMatrix& matrix : public_matrices(*folder)) {
    for (const auto& mode : both_bodies) {
      const auto solve = [&] { return Rig{"cg", GetParam(), {}, matrix.dataset}.run(mode); };
      if (matrix.facts.at("spd").get<bool>()) {
        const auto metrics = solve();
        EXPECT_LT(metrics.at("residual"), 2e-10) << matrix.name << mode;
        EXPECT_NEAR(metrics.at("spmv_norm") / matrix.facts.at("norm2_A_ones").get<double>(), 1,
                    1e-9);
      } else {
        EXPECT_TRUE(refuses(solve, {"positive definite"})) << matrix.name << mode;
      }
    }
  }
}

TEST_P(Cg, TheSweepPlotsEachModeAtEachSize) {
  Rig rig{"cg", GetParam(), {{"sweep", "size"}, {"n", "4"}}};
  rig.trial.survey({"grid"});
  const trace::Series series = rig.plot("Time by size").series.at(0);
  EXPECT_EQ(series.name, "grid");
  ASSERT_EQ(series.y.size(), series.x.size());
  EXPECT_GT(series.y.back(), series.y.front());
}

TEST(CgCheck, CatchesAWrongSolutionAndAWrongCurve) {
  using namespace experiments::conjugate;
  const auto matrix = sparse::poisson_matrix(9);
  const System system{matrix, 0};
  const auto textbook = textbook_residuals(system);
  Solution right{experiments::conjugate::Status::converged, textbook, system.solution};
  right.residuals.push_back(0);
  const auto problem = [&](const Solution& solution) {
    return verify(system, textbook, solution, 0x1p-52).problem;
  };
  EXPECT_EQ(problem(right), "");
  for (const double change : {1e-9, std::nan("")}) {
    Solution wrong = right;
    wrong.x[4] += change;
    EXPECT_NE(problem(wrong), "");
  }
  right.residuals[1] *= 1.001;
  EXPECT_NE(problem(right).find("textbook"), std::string::npos);
}

}  // namespace
}  // namespace cagtp::test
