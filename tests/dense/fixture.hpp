#pragma once

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/experiments/modes.hpp"
#include "engine/experiments/trial.hpp"

namespace cagtp::test {

using Values = std::map<std::string, std::string>;

/// Keeps the tile maps and plots.
class Results final : public trace::Sink {
 public:
  void send(trace::Event event) override {
    const std::lock_guard lock{mutex_};
    if (const auto* map = std::get_if<trace::Tiles>(&event)) {
      maps.push_back(*map);
    } else if (const auto* plot = std::get_if<trace::Plot>(&event)) {
      plots.push_back(*plot);
    }
  }
  std::vector<trace::Tiles> maps;
  std::vector<trace::Plot> plots;

 private:
  std::mutex mutex_;
};

/// A dataset with every entry of a matrix, given row by row.
inline std::shared_ptr<const experiments::Dataset> dataset_of(std::size_t rows,
                                                              const std::vector<double>& values) {
  data::Matrix matrix{.name = "given", .rows = rows, .columns = values.size() / rows};
  matrix.values = values;
  for (std::size_t e = 0; e < values.size(); ++e) {
    matrix.column_of.push_back(e % matrix.columns);
  }
  for (std::size_t row = 0; row <= rows; ++row) {
    matrix.row_starts.push_back(row * matrix.columns);
  }
  return std::make_shared<experiments::Dataset>(experiments::Dataset{.matrix = matrix});
}

/// A test that runs for a device.
class DenseTest : public testing::TestWithParam<std::string> {
 public:
  static auto devices() { return testing::Values("cpu:2", "cuda:0", "cuda:0,cuda:0"); }
  static std::string name(const testing::TestParamInfo<std::string>& info) {
    std::string text = info.param;
    std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return text;
  }

 protected:
  void SetUp() override {
    if (GetParam().starts_with("cuda") && gpus().empty()) {
      GTEST_SKIP() << no_gpu_reason();
    }
  }

  static std::vector<std::string> modes() {
    std::vector<std::string> names;
    for (const auto& mode : experiments::modes_of(device(GetParam()))) {
      if (mode.unavailable.empty()) {
        names.push_back(mode.name);
      }
    }
    return names;
  }

  experiments::Trial& open(const std::string& experiment, const Values& values,
                           std::shared_ptr<const experiments::Dataset> dataset = nullptr) {
    trial_.reset();
    trial_ = std::make_unique<experiments::Trial>(
        experiments::Choice{{.experiment = experiment, .device = GetParam(), .parameters = values}},
        std::move(dataset), results_, interrupt_);
    return *trial_;
  }

  /// Runs the open trial, expects its check to pass, and returns its metrics.
  experiments::Metrics checked(const std::string& mode) {
    trial_->measure({mode}, {.least = 1, .most = 1});
    const trace::ModeResult result = trial_->result(mode);
    EXPECT_TRUE(result.verified) << mode << ": " << result.problem;
    return result.metrics;
  }

  Results results_;

 private:
  experiments::Interrupt interrupt_;
  std::unique_ptr<experiments::Trial> trial_;
};

}  // namespace cagtp::test
