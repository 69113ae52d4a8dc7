#include "tests/experiments/classify/scene_scores.hpp"

#include <algorithm>
#include <cmath>

#include "engine/data/class_map.hpp"

namespace cagtp::experiments {
namespace {

/// Between training and test pixels of `test::fields`, by a look at every pair.
int gap_in(const std::vector<std::uint8_t>& uses) {
  int least = INT32_MAX;
  for (int p = 0; p < std::ssize(uses); ++p) {
    for (int q = 0; q < std::ssize(uses) && uses[p] == 1; ++q) {
      if (uses[q] == 2) {
        least = std::min(least, std::max(std::abs(p / 18 - q / 18), std::abs(p % 18 - q % 18)));
      }
    }
  }
  return least;
}

/// The same values, stored so that this scale and offset give them back.
Dataset stored_with(Dataset dataset, double scale, double offset) {
  data::Scene& scene = dataset.scene;
  for (float& value : scene.values) {
    value = static_cast<float>((value - offset) / scale);
  }
  scene.scale.assign(scene.bands, scale);
  scene.offset.assign(scene.bands, offset);
  return dataset;
}

/// A MATLAB file of version 5 with maps of bytes, under names of up to eight letters.
std::string matlab_file(const std::map<std::string, data::GroundTruth>& maps) {
  const auto words = [](std::initializer_list<std::size_t> values) {
    std::string bytes;
    for (const std::size_t value : values) {
      bytes.append(reinterpret_cast<const char*>(&value), 4);
    }
    return bytes;
  };
  std::string file = "MATLAB 5.0 MAT-file" + std::string(105, ' ') + std::string{"\0\1IM", 4};
  for (const auto& [name, map] : maps) {
    const std::size_t size = map.classes.size();
    std::string body = words({6, 8, 9, 0, 5, 8, map.rows, map.columns, 1, name.size()}) + name +
                       std::string(8 - name.size(), 0) + words({2, size});
    for (std::size_t p = 0; p < size; ++p) {
      body += static_cast<char>(map.classes[p % map.rows * map.columns + p / map.rows]);
    }
    body.resize((body.size() + 7) / 8 * 8);
    file += words({14, body.size()}) + body;
  }
  return file;
}

TEST_F(SceneScores, TheDefaultSplitKeepsTestPixelsBeyondTheWindow) {
  const Dataset dataset = test::fields(1, 33);
  EXPECT_EQ(run({}, dataset).at("average_accuracy"), 1);
  EXPECT_EQ(gap_in(uses()), 7);
  EXPECT_EQ(run({{"window", "11"}}, dataset).at("window_overlap"), 0);
  EXPECT_EQ(gap_in(uses()), 11);
  EXPECT_EQ(run({}, dataset, "svm").at("accuracy"), 1);
  EXPECT_EQ(gap_in(uses()), 7);
  EXPECT_EQ(run({{"train-share", "0.25"}}, dataset).at("training_pixels"), 32 * 18 / 4);
  EXPECT_EQ(gap_in(uses()), 1);
  EXPECT_EQ(run({{"split-by", "random"}}, dataset).at("training_pixels"), 3 * 19);
}

TEST_F(SceneScores, ASceneTooSmallToSplitIsMappedWithoutAnAccuracy) {
  for (const std::string experiment : {"classify", "svm"}) {
    EXPECT_FALSE(run({}, test::fields(1, 7), experiment).contains("accuracy")) << experiment;
    EXPECT_TRUE(rig->said("no accuracy is given"));
    EXPECT_EQ(rig->trial.class_map().classes.back(), 300);
  }
}

TEST_F(SceneScores, LabelsOverMissingValuesDoNotCostAClass) {
  Dataset dataset = test::fields(1, 40);
  std::fill_n(dataset.scene.values.begin(), 22 * 18 * 8, NAN);
  const Metrics metrics = run({}, dataset);
  EXPECT_EQ(metrics.at("training_pixels"), 6 * 18);
  EXPECT_EQ(metrics.at("test_pixels"), 6 * 18);
  EXPECT_EQ(metrics.at("accuracy"), 1);
}

TEST_F(SceneScores, ChoicesAreComparedOnSeparateGround) {
  // Rows 1 to 20 train. Of those, 6 train each choice, and 6 beyond the wider guard band score it.
  test::Rig own{
      "classify", "cpu:2", {{"model", "svm"}, {"compare", "window=9"}}, test::fields(1, 47)};
  own.trial.survey({"queue"});
  const std::string note = own.events.of<trace::Table>().back().note;
  EXPECT_NE(note.find("on 108 training pixels"), std::string::npos) << note;
  EXPECT_NE(note.find("more than 8 pixels apart"), std::string::npos) << note;
}

TEST_F(SceneScores, ALoadedModelKeepsItsGuardBand) {
  const Dataset dataset = test::fields(1, 33);
  const Metrics trained = run({{"window", "9"}}, dataset);
  EXPECT_EQ(run(saved(), dataset), trained);
}

TEST_F(SceneScores, ACutWithoutAPlaceIsFoundByItsSpectra) {
  Dataset dataset = masked_fields();
  run({}, dataset);
  const test::Values load = saved();
  dataset.split.clear();
  const Metrics metrics = run(load, cut(dataset, 4, 3));
  EXPECT_EQ(metrics.at("training_pixels"), 2 * 15);
  EXPECT_EQ(metrics.at("test_pixels"), (30 - 12) * 15);
  EXPECT_EQ(run(load, cut(test::fields(8, 30), 4, 3)).at("test_pixels"), 26 * 15);
  EXPECT_TRUE(rig->said("training pixels were not found"));
}

TEST_F(SceneScores, ACutIsFoundAfterItsCountsHaveBecomeFractions) {
  Dataset dataset = stored_with(masked_fields(), 0.002, -700);
  std::ranges::for_each(dataset.scene.values, [](float& value) { value = std::round(value); });
  run({}, dataset);
  const test::Values load = saved();
  dataset.split.clear();
  std::ranges::for_each(dataset.scene.values,
                        [](float& value) { value = static_cast<float>(value * 0.002 - 700); });
  dataset.scene.scale = dataset.scene.offset = {};
  EXPECT_EQ(run(load, cut(dataset, 4, 3)).at("training_pixels"), 2 * 15);
  EXPECT_FALSE(rig->said("were not found"));
}

TEST_F(SceneScores, AModelWorksOnDeclaredUnits) {
  const Dataset other = test::fields(2, 15);
  for (const std::string model : {"svm", "cube-cnn"}) {
    SCOPED_TRACE(model);
    run({{"model", model},
         {"train-share", "0.5"},
         {"steps", "60"},
         {"batch", "12"},
         {"rate", "0.01"}},
        stored_with(test::fields(), 0.002, -700));
    const test::Values load = saved();
    const double accuracy = run(load, other).at("accuracy");
    const auto map = rig->trial.class_map().classes;
    EXPECT_GT(accuracy, 0.93);
    run(load, stored_with(other, 250, 4000));
    EXPECT_EQ(rig->trial.class_map().classes, map);

    // A copy in a format that cannot declare them.
    Dataset bare = stored_with(other, 0.002, -700);
    bare.scene.scale = bare.scene.offset = {};
    EXPECT_EQ(run(load, bare).at("accuracy"), accuracy);
    EXPECT_TRUE(rig->said("declares no scale"));
    bare.scene.values = stored_with(other, 255, 0).scene.values;
    EXPECT_TRUE(test::refuses([&] { run(load, bare); }, {"units differ"}));
  }
}

TEST_F(SceneScores, AModelOfVersion1WorksOnStoredValuesAndStaysSo) {
  Dataset dataset = test::fields(5, 20);
  const Metrics then = run({{"load", CAGTP_HERE "/version1.model"}}, dataset);
  dataset.scene.scale.assign(8, 0.01);
  dataset.scene.offset.assign(8, 3);
  EXPECT_EQ(run({{"load", CAGTP_HERE "/version1.model"}}, dataset), then);
  EXPECT_EQ(run(saved(), dataset), then);
  EXPECT_FALSE(rig->said("meaningless"));
  run({{"load", CAGTP_HERE "/version1.model"}}, stored_with(test::fields(5, 20), 10'000, 0));
  EXPECT_TRUE(rig->said("meaningless"));
}

TEST_F(SceneScores, ClassesThatGoByNameAreMatchedByName) {
  const auto named = [](unsigned seed, const learning::ClassNames& names) {
    Dataset dataset = test::fields(seed, 20);
    data::GroundTruth truth = learning::truth_of(dataset);
    truth.names = names;
    dataset.truth = truth;
    dataset.classes_by_name = true;
    return dataset;
  };
  run({}, named(1, {{1, "oak"}, {10, "pine"}, {300, "reed"}}));
  const test::Values load = saved();
  Dataset other = named(2, {{1, "oak"}, {10, "reed"}, {300, "pine"}});
  EXPECT_DOUBLE_EQ(run(load, other).at("accuracy"), 1.0 / 3);
  data::GroundTruth swapped = learning::truth_of(other);
  for (std::uint16_t& id : swapped.classes) {
    id = static_cast<std::uint16_t>(id > 1 ? 310 - id : id);
  }
  other.truth = swapped;
  EXPECT_EQ(run(load, other).at("accuracy"), 1);
  EXPECT_TRUE(test::refuses([&] { run(load, test::fields()); }, {"oak", "no class in common"}));
}

TEST_F(SceneScores, ABenchmarksTwoMapsAreItsSplit) {
  const auto rows = [](std::size_t first, std::size_t end, int shift = 0) {
    data::GroundTruth map{9, 10, std::vector<std::uint16_t>(90)};
    for (std::size_t p = 10 * first; p < 10 * end; ++p) {
      map.classes[p] = static_cast<std::uint16_t>((p % 10 < 5 ? 3 : 8) + shift);
    }
    return map;
  };
  for (const auto& [name, map] : {std::pair{"scene", rows(0, 9)},
                                  {"train", rows(0, 2)},
                                  {"test", rows(4, 9)},
                                  {"other", rows(0, 9, 1)}}) {
    data::write_class_map(at(name) + ".npy", map);
  }
  test::write_bytes(at("pair.mat"),
                    matlab_file({{"TR", rows(0, 2)}, {"TE", rows(4, 9)}, {"gt", rows(0, 9)}}));
  const auto counts = [&](const std::string& labels, const std::string& tested,
                          const std::string& split = {}) {
    test::Rig own{{.experiment = "classify",
                   .device = "cpu:2",
                   .input = at("scene.npy"),
                   .labels = at(labels),
                   .parameters = {{"model", "svm"}},
                   .test = tested.empty() ? "" : at(tested),
                   .split = split}};
    const Metrics metrics = own.run("queue", false);
    return std::vector{metrics.at("training_pixels"), metrics.at("test_pixels"),
                       metrics.at("accuracy")};
  };
  const std::vector<double> expected{20, 50, 1};
  EXPECT_EQ(counts("train.npy", "test.npy"), expected);
  EXPECT_EQ(counts("pair.mat", ""), expected);
  EXPECT_EQ(counts("pair.mat", "pair.mat"), expected);
  EXPECT_EQ(counts("train.npy", "scene.npy"), (std::vector<double>{20, 70, 1}));
  EXPECT_TRUE(test::refuses([&] { counts("train.npy", "other.npy"); }, {"different classes"}));
  EXPECT_TRUE(
      test::refuses([&] { counts("train.npy", "test.npy", at("test.npy")); }, {"Give one"}));
  const auto whole =
      Datasets{}.open({.input = at("scene.npy"), .labels = at("pair.mat"), .label_field = "gt"});
  EXPECT_EQ(learning::truth_of(*whole).classes, rows(0, 9).classes);
  EXPECT_TRUE(whole->split.empty());
}

}  // namespace
}  // namespace cagtp::experiments
