#include <algorithm>
#include <set>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/fields.hpp"

namespace cagtp::experiments {
namespace {

using Role = trace::Image::Role;
using test::Values;

class Classify : public testing::Test {
 protected:
  TrialRunner& open(Values values, Dataset dataset = test::fields(),
                    const std::string& device = "cpu:2") {
    values.insert({{"steps", "60"}, {"batch", "12"}, {"rate", "0.01"}, {"train-share", "0.4"}});
    rig_.reset();
    rig_ = std::make_unique<test::Rig>("classify", device, values, std::move(dataset));
    return rig_->trial;
  }

  Metrics checked(const std::string& mode = "queue") {
    Metrics metrics = rig_->run(mode, false);
    EXPECT_GT(rig_->trial.result(mode).tasks, 0U);
    return metrics;
  }

  [[nodiscard]] std::vector<trace::Image> images(Role role) const {
    auto found = rig_->events.of<trace::Image>();
    std::erase_if(found, [&](const auto& image) { return image.role != role; });
    return found;
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }

  void every_model_works_on(const std::string& device) {
    for (const std::string model : {"residual", "cube-cnn", "cube-cnn-svm", "svm"}) {
      SCOPED_TRACE(model);
      TrialRunner& trial = open({{"model", model}, {"window", "3"}}, test::fields(), device);
      const Metrics metrics = checked("device-queue");
      EXPECT_GT(metrics.at("accuracy"), 0.93);
      EXPECT_EQ(checked("grid"), metrics);
      const auto map = trial.class_map();
      trial.save(path("saved.model"));

      // On the scene that it was trained on, its training pixels stay out of the scores.
      TrialRunner& loaded = open({{"load", path("saved.model")}}, test::fields(), device);
      EXPECT_EQ(checked(), metrics);
      EXPECT_EQ(loaded.class_map().classes, map.classes);
    }
  }

  std::unique_ptr<test::Rig> rig_;

 private:
  test::TemporaryFolder folder_;
};

TEST_F(Classify, EveryModelLearnsSavesAndLoads) { every_model_works_on("cpu:2"); }

TEST_F(Classify, EveryModelLearnsSavesAndLoadsOnAGpu) {
  CAGTP_NEED_DEVICE("cuda:0")
  every_model_works_on("cuda:0");
}

TEST_F(Classify, AStoredModelMapsAnotherSceneWithOrWithoutLabels) {
  Dataset other = test::fields(5, 20);
  open({{"load", CAGTP_HERE "/version1.model"}}, other);
  const Metrics metrics = checked();
  EXPECT_GT(metrics.at("accuracy"), 0.95);
  EXPECT_EQ(metrics.at("test_pixels"), 19 * 18);
  EXPECT_FALSE(metrics.contains("nearest_training_pixel"));

  other.truth.reset();
  TrialRunner& trial = open({{"load", CAGTP_HERE "/version1.model"}}, other);
  EXPECT_FALSE(checked().contains("accuracy"));
  const auto map = trial.class_map();
  EXPECT_EQ(map.classes.back(), 300);
  EXPECT_EQ(map.names.at(10), "=Corn");
  EXPECT_EQ(map.colors.at(10), 0xffcc00U);
  EXPECT_TRUE(test::refuses([&] { trial.save(path("scores.csv")); }, {"no scores"}));
}

TEST_F(Classify, LeavesOutMissingValuesAndKeepsIds) {
  Dataset dataset = test::fields();
  std::vector<float>& values = dataset.scene.values;
  dataset.scene.no_data = -9999.0F;
  for (std::size_t p = 0; p < dataset.scene.pixels(); ++p) {
    values[p * 8 + 6] = -9999;
    values[p * 8 + 7] = 42;
    dataset.split.push_back(p % 2 == 0 ? 1 : 2);
  }
  values[std::size_t{40} * 8] = NAN;
  values[std::size_t{41} * 8 + 3] = -9999;
  for (const std::string model : {"cube-cnn", "svm"}) {
    TrialRunner& trial = open({{"model", model}, {"window", "3"}}, dataset);
    const Metrics metrics = checked();
    EXPECT_GT(metrics.at("accuracy"), 0.8);
    EXPECT_EQ(metrics.at("training_pixels"), 11 * 9 - 1);
    EXPECT_EQ(metrics.at("test_pixels"), 11 * 9 - 1);
    EXPECT_EQ(metrics.at("window_overlap"), 1);
    const auto classes = trial.class_map().classes;
    EXPECT_EQ(std::set(classes.begin(), classes.end()), (std::set<std::uint16_t>{0, 1, 10, 300}));
    EXPECT_EQ(std::ranges::count(classes, 0), 2);
  }
  EXPECT_TRUE(rig_->said("only no-data and were left out: 7."));
  EXPECT_TRUE(rig_->said("constant and were left out: 8."));
  EXPECT_TRUE(rig_->said("2 of 216 pixels"));
}

TEST_F(Classify, AWatchedRunShowsTheMapFormingAndEndsAsAnUnwatchedOne) {
  TrialRunner& trial = open({{"model", "cube-cnn"}});
  trial.trace("queue", {1, 1}, {});
  const auto watched = trial.class_map().classes;
  const auto maps = images(Role::map);
  ASSERT_GT(maps.size(), 3U);
  EXPECT_NE(maps.front().pixels, maps.back().pixels);
  EXPECT_EQ(images(Role::confidence).size(), maps.size());
  EXPECT_EQ(std::ranges::count(images(Role::split).at(0).pixels, 1), 3 * 26);
  const auto confusion = rig_->events.of<trace::HeatMap>().back();
  EXPECT_EQ(confusion.rows, (std::vector<std::string>{"Class 1", "=Corn", "Class 300"}));
  EXPECT_EQ(confusion.classes.back(), maps.back().pixels.back());
  const auto plots = rig_->events.of<trace::Plot>();
  const auto& loss = plots.at(plots.size() - 2).series.at(0).y;
  EXPECT_LT(loss.back(), loss.front() / 2);
  EXPECT_EQ(plots.back().series.size(), 3U);

  checked("grid");
  EXPECT_EQ(trial.class_map().classes, watched);
  trial.save(path("scores.csv"));
  const std::string csv = test::read_bytes(path("scores.csv"));
  EXPECT_NE(csv.find("\nnearest_training_pixel,,,0."), std::string::npos);
  EXPECT_NE(csv.find("\ntested,10,\"'=Corn\",40\n"), std::string::npos);
}

TEST_F(Classify, StepAdvancesAnEpoch) {
  TrialRunner& trial = open({{"model", "cube-cnn"}, {"batch", "13"}});
  trial.step("queue", {1, 1}, {});
  trial.step("queue", {2, 2}, {});
  EXPECT_NE(images(Role::map).at(1).caption.find("epoch 2 of 10"), std::string::npos);
  EXPECT_EQ(rig_->events.of<trace::Plot>().back().series.at(0).x.size(), 2U * 78 / 13);
}

TEST_F(Classify, StopKeepsTheModelSoFar) {
  TrialRunner& trial = open({{"model", "cube-cnn"}, {"steps", "1000000"}});
  rig_->on_event = [&](const trace::Event& event) {
    if (const auto* progress = std::get_if<trace::Progress>(&event);
        progress != nullptr && progress->text.starts_with("Training")) {
      rig_->interrupt.raise();
    }
  };
  EXPECT_THROW(trial.measure({"queue"}, {}), Cancelled);
  rig_->interrupt.clear();
  EXPECT_TRUE(rig_->said("The model so far is kept"));
  trial.save(path("so far.model"));
  trial.save(path("map.npy"));
  const auto map = trial.class_map().classes;
  TrialRunner& loaded = open({{"load", path("so far.model")}});
  EXPECT_GT(checked().at("accuracy"), 0.9);
  EXPECT_EQ(loaded.class_map().classes, map);
}

TEST_F(Classify, ComparesChoicesOnTrainingPixelsAlone) {
  open({{"model", "svm"}, {"compare", "components=2 scale=range; drop-bands=2, 3 5-8;"}})
      .survey({"queue"});
  const auto table = rig_->events.of<trace::Table>().back();
  ASSERT_EQ(table.rows.size(), 3U);
  EXPECT_EQ(table.rows[1][1], "2");
  EXPECT_EQ(table.rows[2][1], "2");
  EXPECT_NE(table.note.find("on 18 training pixels"), std::string::npos);
  const Metrics metrics = checked();
  EXPECT_EQ(metrics.at("validation_accuracy[components=2 scale=range]"), 1);
  // Bands 1 and 4 tell only the first class from the others.
  EXPECT_LT(metrics.at("validation_accuracy[drop-bands=2, 3 5-8]"), 0.9);
}

TEST_F(Classify, RefusesWhatItCannotUse) {
  const auto refused = [&](const Values& values, const Dataset& dataset, std::string_view words) {
    return test::refuses([&] { open(values, dataset); }, {words});
  };
  Dataset dataset = test::fields();
  EXPECT_TRUE(refused({{"window", "4"}}, dataset, "odd"));
  EXPECT_TRUE(refused({{"model", "cube-cnn"}, {"window", "5"}}, dataset, "window of 3"));
  EXPECT_TRUE(refused({{"components", "9"}}, dataset, "only 8 bands"));
  EXPECT_TRUE(refused({{"drop-bands", "1-8"}}, dataset, "Every band"));
  EXPECT_TRUE(refused({{"compare", "guard=3"}}, dataset, "guard=3"));
  EXPECT_TRUE(refused({}, {.scene = dataset.scene}, "no ground truth"));
  dataset.split.assign(dataset.scene.pixels(), 2);
  EXPECT_TRUE(refused({}, dataset, "No labelled pixel"));
  dataset.split[20] = 1;
  EXPECT_TRUE(refused({}, dataset, "two classes"));
}

TEST_F(Classify, ScoresPublicScenesAsScikitLearnDoes) {
  const auto data = test::shared_data();
  if (!data) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set.";
  }
  const auto expected = nlohmann::json::parse(test::read_bytes(*data / "expected.json"))["scenes"];
  const auto expect = [&](double fraction, const nlohmann::json& percent) {
    EXPECT_NEAR(100 * fraction, percent.get<double>(), 0.2);
  };
  Datasets datasets;
  for (const std::string split : {"random10", "disjoint", "blocks"}) {
    SCOPED_TRACE(split);
    const auto& pines = expected["indian_pines"];
    const auto dataset =
        datasets.open({.split = *data / ("splits/indian_pines_" + split + ".npy")});
    open({{"model", "svm"}}, *dataset);
    const Metrics metrics = checked();
    expect(metrics.at("accuracy"), pines["svm"][split]);
    expect(metrics.at("nearest_training_pixel"), pines["nearest_training_pixel"][split]);
    open({{"model", "svm"}, {"window", "7"}}, *dataset);
    expect(checked().at("accuracy"), pines["svm_window_7"][split]);
  }
  open({{"model", "svm"}}, *datasets.open({.input = *data / "scenes/SalinasA_corrected.mat",
                                           .labels = *data / "scenes/SalinasA_gt.mat",
                                           .split = *data / "splits/salinas_a_random10.npy"}));
  expect(checked().at("accuracy"), expected["salinas_a"]["svm"]["random10"]);
}

}  // namespace
}  // namespace cagtp::experiments
