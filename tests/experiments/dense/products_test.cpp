#include <array>
#include <cmath>

#include <fmt/core.h>

#include "engine/algorithms/dense/product_check.hpp"
#include "engine/algorithms/matrix_input.hpp"
#include "engine/experiments/batched_gemm/tasks.hpp"
#include "kernels/linalg/dense/small_gemm.hpp"
#include "tests/experiments/dense/fixture.hpp"

namespace cagtp::test {
namespace {

class Products : public DenseTest {};
INSTANTIATE_TEST_SUITE_P(On, Products, dense_devices, named_by_device);

double bound_for(const std::string& precision) { return precision == "f32" ? 1e-6 : 2e-15; }

TEST_P(Products, gemm_is_right_in_every_mode) {
  for (const std::string precision : {"f32", "f64"}) {
    open("gemm", {{"m", "301"}, {"n", "135"}, {"k", "277"}, {"precision", precision}});
    for (const auto& mode : rig_->modes()) {
      EXPECT_LT(rig_->run(mode).at("residual"), bound_for(precision)) << mode;
    }
  }
}

TEST_P(Products, gemm_is_right_for_any_shape_transposition_and_tile) {
  const std::array<std::array<const char*, 3>, 5> shapes{{{"1", "1", "1"},
                                                          {"256", "128", "96"},
                                                          {"517", "259", "131"},
                                                          {"3", "130", "17"},
                                                          {"66", "1", "300"}}};
  for (const std::string precision : {"f32", "f64"}) {
    for (const char* transpose : {"none", "a", "b", "both"}) {
      for (const std::string tiles : {"small", "large"}) {
        for (const auto& [m, n, k] : shapes) {
          SCOPED_TRACE(fmt::format("{} {} {} {} {} {}", precision, transpose, tiles, m, n, k));
          open("gemm", {{"m", m},
                        {"n", n},
                        {"k", k},
                        {"precision", precision},
                        {"transpose", transpose},
                        {"tiles", tiles}});
          EXPECT_LT(rig_->run("device-queue").at("residual"), bound_for(precision));
          if (rig_->modes().back() == "library" && tiles == "large") {
            EXPECT_LT(rig_->run("library").at("residual"), bound_for(precision));
          }
        }
      }
    }
  }
}

TEST_P(Products, gemm_takes_its_shape_from_a_loaded_matrix) {
  const auto wide = dataset_of(2, {1, 2, 3, 4, 5, 6});
  open("gemm", {{"n", "5"}, {"m", "2"}}, wide);
  EXPECT_EQ(rig_->run("queue").at("operations"), 2 * 2 * 3 * 5);
  open("gemm", {{"n", "5"}, {"m", "3"}, {"transpose", "a"}}, wide);
  EXPECT_EQ(rig_->run("queue").at("operations"), 2 * 3 * 2 * 5);
  EXPECT_TRUE(refuses([&] { open("gemm", {{"k", "2"}}, wide); }, {"k is 2", "2 × 3"}));
  EXPECT_TRUE(refuses([&] { open("gemm", {}, dataset_of(1, {1, NAN})); }, {"NaN", "column 2"}));
}

TEST_P(Products, gemm_multiplies_the_public_matrices) {
  const auto folder = shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  for (const char* file :
       {"adder_dcop_05.mtx", "bcsstk13.mtx", "lp_e226.mtx", "well1033_b.mtx", "west0479.mtx"}) {
    const Dataset dataset{.matrix = data::read_matrix(*folder / "matrices" / file)};
    for (const std::string precision : {"f32", "f64"}) {
      open("gemm", {{"n", "33"}, {"precision", precision}}, dataset);
      EXPECT_LT(rig_->run("device-queue").at("residual"), bound_for(precision)) << file;
    }
  }
}

TEST_P(Products, a_step_is_one_column_of_tiles) {
  auto& trial = open("gemm", {{"m", "130"}, {"n", "100"}, {"k", "9"}, {"tiles", "small"}});
  trial.step("queue", {1, 1}, {.cupti = false});
  trial.step("queue", {2, 2}, {.cupti = false});
  const auto maps = rig_->events.of<trace::Tiles>();
  ASSERT_EQ(maps.size(), 2U);
  EXPECT_EQ(maps[1].finished, (std::vector<std::uint32_t>{0, 2, 4}));
  EXPECT_EQ(maps[1].tile_of, (std::vector<std::uint32_t>{1, 3, 5}));
}

TEST_P(Products, batched_gemm_is_right_in_every_mode) {
  for (const std::string precision : {"f32", "f64"}) {
    for (const Values& sizes :
         {Values{{"n", "1"}, {"products", "1"}},
          Values{{"n", "40"}, {"products", "300"}, {"plan", "beforehand"}},
          Values{{"n", "12"}, {"products", "2000"}}, Values{{"n", "140"}, {"products", "150"}},
          Values{{"n", "500"}, {"products", "90"}}}) {
      Values values = sizes;
      values.insert({{"precision", precision}, {"smallest", "1"}});
      open("batched-gemm", values);
      for (const auto& mode : rig_->modes()) {
        EXPECT_LT(rig_->run(mode).at("residual"), bound_for(precision)) << mode;
      }
    }
  }
}

TEST_P(Products, batched_gemm_is_right_with_the_shared_memory_of_a_small_gpu) {
  for (const std::string precision : {"f32", "f64"}) {
    RunConfig config{
        experiments::built_in(),
        {.experiment = "batched-gemm",
         .device = GetParam(),
         .parameters = {
             {"n", "140"}, {"smallest", "1"}, {"products", "150"}, {"precision", precision}}}};
    Experiment cramped = *config.experiment;
    cramped.tasks = [](const Parameters& parameters) {
      TaskSet tasks = experiments::batched_gemm_tasks(is_double(parameters));
      tasks.kinds.front().shared_bytes = kernels::dense::SmallGemm<float>::slice_bytes;
      return tasks;
    };
    config.experiment = &cramped;
    Rig rig{config, {}};
    for (const char* mode : {"direct", "device-queue"}) {
      EXPECT_LT(rig.run(mode).at("residual"), bound_for(precision)) << mode;
    }
  }
}

TEST_P(Products, sizes_beyond_the_memory_are_refused) {
  EXPECT_TRUE(refuses([&] { open("gemm", {{"n", "1000000"}}); }, {"too large", "TiB"}));
  EXPECT_TRUE(refuses([&] { open("batched-gemm", {{"n", "1024"}, {"products", "1000000"}}); },
                      {"too large", "1000000 products"}));
}

TEST_P(Products, a_sweep_plots_every_mode_at_every_size) {
  auto& trial = open("gemm", {{"n", "150"}, {"sweep", "on"}});
  trial.survey(rig_->modes());
  const auto plots = rig_->events.of<trace::Plot>();
  ASSERT_FALSE(plots.empty());
  ASSERT_EQ(plots.back().series.size(), rig_->modes().size());
  for (const auto& series : plots.back().series) {
    EXPECT_EQ(series.x, (std::vector<double>{64, 128, 150}));
    EXPECT_GT(std::ranges::min(series.y), 0);
  }
}

TEST(ProductCheck, passes_the_product_and_no_other) {
  // By columns: [1 2; 3 4] · [5 6; 7 8] = [19 22; 43 50].
  const double a[2][2]{{1, 3}, {2, 4}};
  const double b[2][2]{{5, 7}, {6, 8}};
  dense::ProductCheck check{2, 2, 2};
  check.add_b(true, 0, b[0]);
  check.add_b(true, 1, b[1]);
  check.add_a(false, 0, a[0]);
  check.add_a(false, 1, a[1]);
  const auto residual = [&](double last) {
    const double c[2][2]{{19, 43}, {22, last}};
    std::vector<double> sums(2);
    check.add_c(0, c[0], sums);
    check.add_c(1, c[1], sums);
    return check.residual(sums);
  };
  EXPECT_LE(residual(50), check.tolerance(0x1p-52));
  EXPECT_GT(residual(50 + 1e-9), check.tolerance(0x1p-52));
  EXPECT_TRUE(std::isnan(residual(NAN)));
}

}  // namespace
}  // namespace cagtp::test
