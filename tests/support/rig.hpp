#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/experiments/registry.hpp"
#include "engine/harness/modes.hpp"
#include "engine/harness/trial_runner.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {

using Values = std::map<std::string, std::string>;

/// One experiment on one input, with all that it has sent.
class Rig : public trace::Sink {
 public:
  /// Reads the files that `settings` name, or takes the built-in input.
  explicit Rig(const trace::Settings& settings)
      : Rig{RunConfig{experiments::built_in(), settings}, {}} {}

  /// Without a dataset, takes the built-in input.
  Rig(const std::string& experiment, const std::string& device, const Values& values = {},
      std::optional<Dataset> dataset = {})
      : Rig{RunConfig{experiments::built_in(),
                      {.experiment = experiment, .device = device, .parameters = values}},
            std::move(dataset)} {}

  Rig(const RunConfig& config, std::optional<Dataset> dataset)
      : trial{config, shared(config, std::move(dataset)), *this, interrupt} {}

  void send(trace::Event event) override {
    if (on_event) {
      on_event(event);
    }
    events.send(std::move(event));
  }

  /// Those that can run.
  [[nodiscard]] std::vector<std::string> modes() const {
    std::vector<std::string> names;
    for (const auto& mode : modes_of(trial.config().device, trial.config().experiment)) {
      if (mode.unavailable.empty()) {
        names.push_back(mode.name);
      }
    }
    return names;
  }

  /// The metrics of a mode that must pass its check. Without `warm`, it runs just once.
  Metrics run(const std::string& mode = "device-queue", bool warm = true) {
    trial.measure({mode}, {.least = 1, .most = 1, .warm = warm});
    const trace::ModeResult result = trial.result(mode);
    EXPECT_TRUE(result.verified) << mode << ": " << result.problem;
    return result.metrics;
  }

  [[nodiscard]] bool said(const std::string& words) const {
    return std::ranges::any_of(events.of<trace::Notice>(), [&](const trace::Notice& notice) {
      return notice.text.find(words) != std::string::npos;
    });
  }

  /// The latest with that title.
  [[nodiscard]] trace::Plot plot(const std::string& title) const {
    const auto plots = events.of<trace::Plot>();
    const auto found = std::ranges::find(plots.rbegin(), plots.rend(), title, &trace::Plot::title);
    return found != plots.rend() ? *found : throw std::out_of_range{"No plot is called " + title};
  }

  [[nodiscard]] std::uint64_t traced_tasks() const {
    const auto ends = events.of<trace::RunEnd>();
    return ends.empty() ? 0 : ends.back().tasks;
  }

  std::function<void(const trace::Event&)> on_event;
  Events events;
  Interrupt interrupt;
  TrialRunner trial;

 private:
  static std::shared_ptr<const Dataset> shared(const RunConfig& config,
                                               std::optional<Dataset> dataset) {
    Datasets datasets;
    return dataset ? std::make_shared<Dataset>(std::move(*dataset)) : config.dataset(datasets);
  }
};

/// A test that runs for each device of a list, and is skipped for a GPU that is not there.
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { CAGTP_NEED_DEVICE(GetParam()) }

  /// A device of two processors, which share each batch.
  static std::string pair() { return GetParam() + ",cpu:1"; }
};

inline const auto both_devices = testing::Values("cpu:2", "cuda:0");
inline std::string named_by_device(const testing::TestParamInfo<std::string>& info) {
  return test_name(info.param);
}

}  // namespace cagtp::test
