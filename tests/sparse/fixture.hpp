#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "engine/experiments/modes.hpp"
#include "engine/experiments/trial.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {

using Settings = std::map<std::string, std::string>;
using Entries = std::map<std::pair<std::uint32_t, std::uint32_t>, double>;  // by row and column

inline data::Matrix matrix_of(std::size_t rows, std::size_t columns, const Entries& entries) {
  data::Matrix matrix{"a.mtx", rows, columns, std::vector<std::uint32_t>(rows + 1)};
  for (const auto& [place, value] : entries) {
    ++matrix.row_starts[place.first + 1];
    matrix.column_of.push_back(place.second);
    matrix.values.push_back(value);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    matrix.row_starts[row + 1] += matrix.row_starts[row];
  }
  return matrix;
}

inline nlohmann::json expected_values(const std::filesystem::path& folder) {
  return nlohmann::json::parse(read_bytes(folder / "expected.json"));
}

/// One experiment on one input, with the plots and notices that it has sent.
class Rig final : public trace::Sink {
 public:
  Rig(const std::string& experiment, const std::string& device, const Settings& settings,
      const std::optional<data::Matrix>& matrix = {})
      : trial{experiments::Choice{
                  {.experiment = experiment, .device = device, .parameters = settings}},
              matrix
                  ? std::make_shared<experiments::Dataset>(experiments::Dataset{.matrix = matrix})
                  : nullptr,
              *this, interrupt} {}

  void send(trace::Event event) override {
    const std::lock_guard lock{mutex};
    if (const auto* plot = std::get_if<trace::Plot>(&event)) {
      plots[plot->title] = *plot;
    } else if (const auto* notice = std::get_if<trace::Notice>(&event)) {
      notices += notice->text;
    } else if (const auto* end = std::get_if<trace::RunEnd>(&event)) {
      traced_tasks = end->tasks;
    }
  }

  [[nodiscard]] std::vector<std::string> modes() const {
    std::vector<std::string> names;
    for (const auto& mode :
         experiments::modes_of(trial.choice().device, trial.choice().experiment)) {
      if (mode.unavailable.empty()) {
        names.push_back(mode.name);
      }
    }
    return names;
  }

  /// The metrics of a run that must pass its check.
  experiments::Metrics run(const std::string& mode) {
    trial.measure({mode}, {.least = 1, .most = 1});
    const trace::ModeResult result = trial.result(mode);
    EXPECT_TRUE(result.verified) << mode << ": " << result.problem;
    return result.metrics;
  }

  std::mutex mutex;
  std::map<std::string, trace::Plot> plots;
  std::string notices;
  std::uint64_t traced_tasks = 0;
  experiments::Interrupt interrupt;
  experiments::Trial trial;
};

/// Runs on the CPU and, if there is one, on a GPU.
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "cpu:2" && gpus().empty()) {
      GTEST_SKIP() << no_gpu_reason();
    }
  }

  /// A device of two processors, which share each batch.
  static std::string pair() { return GetParam() + ",cpu:1"; }
};

inline const auto devices = testing::Values("cpu:2", "cuda:0");
inline std::string device_name(const testing::TestParamInfo<std::string>& info) {
  return info.param.substr(0, info.param.find(':'));
}

/// Our task bodies and the library's.
inline const std::vector<std::string> both_bodies{"device-queue", "library"};

}  // namespace cagtp::test
