#pragma once

#include <utility>

#include "engine/datasets/split.hpp"
#include "tests/support/fields.hpp"

namespace cagtp::experiments {

/// Runs `classify` with its quickest model and otherwise its defaults.
class SceneScores : public testing::Test {
 protected:
  Metrics run(test::Values values, const Dataset& dataset,
              const std::string& experiment = "classify") {
    if (experiment == "classify") {
      values.insert({"model", "svm"});
    }
    rig.reset();
    rig = std::make_unique<test::Rig>(experiment, "cpu:2", values, dataset);
    return rig->run("queue", false);
  }

  /// The parameters that load the latest run's model.
  test::Values saved() {
    rig->trial.save(at("saved.model"));
    return {{"load", at("saved.model")}};
  }

  /// Of the latest run, as the window gets it.
  std::vector<std::uint8_t> uses() {
    rig->trial.trace("queue", {1, 1}, {});
    const auto images = rig->events.of<trace::Image>();
    const auto found = std::ranges::find(images, trace::Image::Role::split, &trace::Image::role);
    return found != images.end() ? found->pixels : std::vector<std::uint8_t>{};
  }

  /// Every `step`th pixel of every `step`th row, from this row and column on.
  static Dataset cut(const Dataset& whole, std::size_t top, std::size_t left,
                     std::size_t step = 1) {
    Dataset part = whole;
    data::Scene& scene = part.scene;
    scene.rows = (scene.rows - top) / step;
    scene.columns = (scene.columns - left) / step;
    scene.values.clear();
    data::GroundTruth truth = learning::truth_of(whole);
    const std::vector<std::uint16_t> classes = std::exchange(truth.classes, {});
    truth.rows = scene.rows;
    truth.columns = scene.columns;
    for (std::size_t p = 0; p < scene.pixels(); ++p) {
      const std::size_t from =
          (top + p / scene.columns * step) * whole.scene.columns + left + p % scene.columns * step;
      const float* spectrum = &whole.scene.values[from * scene.bands];
      scene.values.insert(scene.values.end(), spectrum, spectrum + scene.bands);
      truth.classes.push_back(classes[from]);
    }
    part.truth = std::move(truth);
    return part;
  }

  /// 30 rows, of which rows 1 to 5 train and those from 13 on are tested.
  static Dataset masked_fields() {
    Dataset dataset = test::fields(3, 30);
    for (std::size_t p = 0; p < dataset.scene.pixels(); ++p) {
      dataset.split.push_back(p / 18 <= 5 ? 1 : (p / 18 >= 13 ? 2 : 0));
    }
    return dataset;
  }

  [[nodiscard]] std::string at(const std::string& name) const { return folder.path() / name; }

  std::unique_ptr<test::Rig> rig;
  test::TemporaryFolder folder;
};

}  // namespace cagtp::experiments
