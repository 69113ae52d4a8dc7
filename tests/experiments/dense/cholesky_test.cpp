#include <cmath>
#include <set>

#include <nlohmann/json.hpp>

#include "engine/experiments/cholesky/factor_check.hpp"
#include "engine/experiments/registry.hpp"
#include "tests/experiments/dense/fixture.hpp"

namespace cagtp::test {
namespace {

class Cholesky : public DenseTest {};
INSTANTIATE_TEST_SUITE_P(On, Cholesky, dense_devices, named_by_device);

/// Entries 0.9^|i − j|, whose determinant is (1 − 0.9²)^(n − 1).
std::vector<double> kac_matrix(int size) {
  std::vector<double> values;
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      values.push_back(std::pow(0.9, std::abs(i - j)));
    }
  }
  return values;
}

TEST_P(Cholesky, finds_a_known_determinant_in_every_mode) {
  for (const int size : {1, 2, 64, 65, 333}) {
    for (const auto& [precision, error] : {std::pair{"f64", 1e-12}, std::pair{"f32", 1e-5}}) {
      open("cholesky", {{"precision", precision}}, dataset_of(size, kac_matrix(size)));
      for (const auto& mode : rig_->modes()) {
        EXPECT_NEAR(rig_->run(mode).at("logdet"), (size - 1) * std::log(0.19), size * error)
            << mode << " " << size << " " << precision;
      }
    }
  }
}

TEST_P(Cholesky, is_stable_near_singularity_and_at_any_scale) {
  constexpr int size = 200;
  for (const double scale : {1.0, 1e-200, 1e200}) {
    std::vector<double> values;  // a Gaussian kernel, whose condition number is about 1e13
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) {
        values.push_back(scale * (std::exp(-1e-3 * (i - j) * (i - j)) + (i == j ? 1e-11 : 0)));
      }
    }
    open("cholesky", {}, dataset_of(size, values));
    EXPECT_LT(rig_->run("device-queue").at("residual"), 2e-15) << scale;
  }
}

TEST_P(Cholesky, gives_a_singular_matrix_no_determinant) {
  // The last row is the sum of the others, but for a few roundings that keep its pivot positive.
  for (const auto& [precision, rounding] : {std::pair{"f64", 0x1p-49}, std::pair{"f32", 0x1p-20}}) {
    constexpr std::size_t size = 65;
    std::vector<double> values(size * size);
    for (std::size_t i = 0; i + 1 < size; ++i) {
      values[i * (size + 1)] = values[i * size + size - 1] = values[(size - 1) * size + i] = 4;
    }
    values.back() = 4 * (size - 1) * (1 + rounding);
    open("cholesky", {{"precision", precision}}, dataset_of(size, values));
    rig_->trial.measure({"queue"}, {1, 1});
    EXPECT_NE(rig_->trial.result("queue").problem.find("singular"), std::string::npos) << precision;
    EXPECT_FALSE(rig_->trial.result("queue").metrics.contains("logdet"));
  }
}

TEST_P(Cholesky, any_group_of_panels_gives_the_same_factor) {
  for (const char* group : {"2", "4", "16"}) {
    for (const auto& [precision, error] : {std::pair{"f64", 1e-14}, std::pair{"f32", 2e-6}}) {
      open("cholesky", {{"n", "801"}, {"group", group}, {"precision", precision}});
      for (const auto& mode : rig_->modes()) {
        EXPECT_LT(rig_->run(mode).at("residual"), error) << mode << " " << group;
      }
    }
  }
}

TEST_P(Cholesky, agrees_with_scipy_on_the_public_matrices) {
  const auto folder = shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  const auto all = nlohmann::json::parse(read_bytes(*folder / "expected.json")).at("matrices");
  ASSERT_FALSE(all.empty());
  for (const auto& [file, expected] : all.items()) {
    SCOPED_TRACE(file);
    const auto load = [path = *folder / file] {
      return Dataset{.matrix = data::read_matrix(path)};
    };
    if (expected.at("field") == "complex") {
      EXPECT_TRUE(refuses(load, {"complex"}));
    } else if (expected.at("spd").get<bool>()) {
      const double logdet = expected.at("logdet");
      open("cholesky", {}, load());
      for (const auto& mode : rig_->modes()) {
        const auto metrics = rig_->run(mode);
        EXPECT_NEAR(metrics.at("logdet"), logdet, 1e-9 * logdet) << mode;
        EXPECT_LT(metrics.at("residual"), 2e-15) << mode;
      }
      open("cholesky", {{"precision", "f32"}}, load());
      EXPECT_NEAR(rig_->run("device-queue").at("logdet"), logdet, 1e-4 * logdet);
    } else if (expected.contains("potrf_info")) {
      open("cholesky", {}, load());
      const std::string column = "column " + expected.at("potrf_info").dump() + " ";
      EXPECT_TRUE(refuses([&] { rig_->run("queue"); }, {"not positive definite", column}));
    } else {
      EXPECT_TRUE(refuses([&] { open("cholesky", {}, load()); }, {"symmetric"}));
    }
  }
}

TEST_P(Cholesky, every_mode_names_the_first_bad_pivot) {
  constexpr int size = 300;
  auto values = kac_matrix(size);
  values[std::size_t{137} * (size + 1)] = 0.5;  // the columns before it explain 0.81
  values[std::size_t{250} * (size + 1)] = -1;
  for (const char* precision : {"f64", "f32"}) {
    open("cholesky", {{"precision", precision}}, dataset_of(size, values));
    for (const auto& mode : rig_->modes()) {
      EXPECT_TRUE(refuses([&] { rig_->run(mode); }, {"not positive definite", "column 138 "}))
          << mode;
    }
  }
}

TEST_P(Cholesky, refuses_what_cannot_be_factored) {
  const auto opening = [&](std::size_t rows, const std::vector<double>& values,
                           const Values& parameters = {}) {
    return [=, this] { open("cholesky", parameters, dataset_of(rows, values)); };
  };
  EXPECT_TRUE(refuses(opening(2, {1, 0, 0, 0, 1, 0}), {"2 × 3", "square"}));
  EXPECT_TRUE(refuses(opening(2, {4, 1, 2, 4}), {"not symmetric", "column 1", "row 2"}));
  EXPECT_TRUE(refuses(opening(3, {4, 0, NAN, 0, NAN, 0, NAN, 0, 4}), {"NaN", "column 2"}));
  EXPECT_TRUE(refuses(opening(1, {INFINITY}), {"inf", "column 1"}));
  EXPECT_TRUE(refuses(opening(1, {1e60}, {{"precision", "f32"}}), {"too large for f32"}));
  EXPECT_TRUE(refuses([&] { open("cholesky", {{"n", "1000000"}}); }, {"too large", "TiB"}));
}

TEST_P(Cholesky, steps_go_panel_by_panel_to_the_right_factor) {
  const Device on = device(GetParam());
  const Experiment& experiment = experiments::built_in().find("cholesky");
  const Parameters parameters{experiment.info.parameters, {{"n", "400"}}};
  Interrupt interrupt;
  Events events;
  const auto instance = experiment.make({on, parameters, nullptr, events, interrupt, experiment});
  const auto executor = open_mode("double-slot", on, experiment.tasks(parameters), parameters, {});
  instance->reset(*executor, Purpose::step);
  for (bool more = true; more;) {
    more = instance->advance(*executor);
    instance->publish(1);
  }
  EXPECT_EQ(instance->check().problem, "");
  const auto maps = events.of<trace::Tiles>();
  ASSERT_EQ(maps.size(), 7U);
  const auto& first = maps.front().tile_of;
  EXPECT_EQ(std::set(first.begin(), first.end()), (std::set<std::uint32_t>{0, 4, 8, 12}));
  EXPECT_EQ(maps.back().finished.size(), 9U);
}

TEST(FactorCheck, passes_the_factor_and_no_other) {
  // By columns: [4 2; 2 10] has the factor [2 0; 1 3].
  const double a[2][2]{{4, 2}, {2, 10}};
  experiments::FactorCheck check{2};
  check.add_column(0, a[0]);
  check.add_column(1, a[1]);
  const auto judge = [&](double below) {
    return check.judge(Buffer<double>{cpu(), {2, below, 0, 3}}, 2);
  };
  EXPECT_EQ(judge(1).problem, "");
  EXPECT_DOUBLE_EQ(judge(1).metrics.at("logdet"), std::log(36.0));
  EXPECT_NE(judge(1 + 1e-10).problem, "");
  EXPECT_NE(judge(NAN).problem, "");
}

}  // namespace
}  // namespace cagtp::test
