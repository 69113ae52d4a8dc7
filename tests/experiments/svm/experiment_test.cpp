#include <cmath>
#include <cstdlib>

#include <nlohmann/json.hpp>

#include "tests/support/rig.hpp"

namespace cagtp::test {
namespace {

namespace fs = std::filesystem;

class SvmRig final : public Rig {
 public:
  SvmRig(const std::string& device, trace::Settings settings)
      : Rig{named(std::move(settings), device)} {}

  Metrics once() { return run(mode, false); }

  /// The predicted column of the labels that it saves, a label a line.
  std::string labels(const fs::path& folder) {
    trial.save(folder / "labels.csv");
    std::istringstream rows{read_bytes(folder / "labels.csv")};
    std::string labels;
    for (std::string row; std::getline(rows, row);) {
      const std::size_t from = row.find(',') + 1;
      labels += row.starts_with("row,") ? "" : row.substr(from, row.find(',', from) - from) + '\n';
    }
    return labels;
  }

  static constexpr auto mode = "device-queue";

 private:
  static trace::Settings named(trace::Settings settings, const std::string& device) {
    settings.experiment = "svm";
    settings.device = device;
    return settings;
  }
};

class Files : public OnEachDevice {
 protected:
  [[nodiscard]] fs::path at(const std::string& name) const { return folder.path() / name; }

  /// Three overlapping kinds, with features of very different ranges.
  [[nodiscard]] std::string fruit(const std::string& name, bool labelled = true) const {
    std::string text = labelled ? "length,weight,kind\n" : "length,weight\n";
    for (int row = 0; row < 90; ++row) {
      text += std::to_string(row % 3 + std::sin(row * 1.7)) + ',' +
              std::to_string(1000 * (row % 3 % 2) + row * 37 % 900);
      text += labelled ? std::array{",pear\n", ",red apple\n", ",fig\n"}.at(row % 3) : "\n";
    }
    write_bytes(at(name), text);
    return at(name);
  }

  TemporaryFolder folder;
};

TEST_P(Files, ModelKeepsItsScalingAndTextLabels) {
  SvmRig trained{GetParam(), {.input = fruit("a.csv"), .parameters = {{"scale", "standard"}}}};
  const double accuracy = trained.once().at("training_accuracy");
  EXPECT_GT(accuracy, 0.9);
  trained.trial.save(at("a.model"));
  EXPECT_EQ(read_bytes(at("a.model.labels")), "1 pear\n2 red apple\n3 fig\n");

  SvmRig scored{GetParam(), {.input = at("a.csv"), .parameters = {{"load", at("a.model")}}}};
  EXPECT_EQ(scored.once().at("accuracy"), accuracy);
  SvmRig unlabelled{
      GetParam(),
      {.input = fruit("b.csv", false), .parameters = {{"load", at("a.model")}, {"label", "none"}}}};
  EXPECT_FALSE(unlabelled.once().contains("accuracy"));
  EXPECT_EQ(unlabelled.labels(folder.path()), trained.labels(folder.path()));
  SvmRig untold{GetParam(), {.input = at("b.csv"), .parameters = {{"load", at("a.model")}}}};
  EXPECT_FALSE(untold.once().contains("accuracy"));
  EXPECT_EQ(untold.labels(folder.path()), trained.labels(folder.path()));

  EXPECT_TRUE(refuses([&] { scored.trial.save(at("a.model")); }, {"is an input"}));

  SvmRig unscaled{GetParam(), {.input = at("a.csv")}};
  unscaled.once();
  EXPECT_TRUE(unscaled.said("differ widely"));
  unscaled.trial.save(at("a.model"));
  EXPECT_FALSE(fs::exists(at("a.model.range")));
}

TEST_P(Files, AShareOfATableIsHeldOutOfTraining) {
  // So narrow a kernel learns its rows by heart, and knows nothing of others.
  trace::Settings settings{.input = fruit("a.csv"), .parameters = {{"gamma", "100"}}};
  EXPECT_EQ(SvmRig(GetParam(), settings).once().at("training_accuracy"), 1);
  settings.parameters["test-share"] = "0.3";
  SvmRig rig{GetParam(), settings};
  const Metrics metrics = rig.once();
  EXPECT_EQ(metrics.at("support_vectors"), 63);
  EXPECT_LT(metrics.at("accuracy"), 0.5);
  EXPECT_NE(rig.events.of<trace::HeatMap>().back().note.find("of 27"), std::string::npos);
  EXPECT_EQ(std::ranges::count(rig.labels(folder.path()), '\n'), 90);
  rig.trial.step(SvmRig::mode, {1, 1}, {});
  EXPECT_TRUE(rig.events.of<trace::Image>().empty());
}

TEST_P(Files, GammaFollowsTheTrainingFileWhenTheTestFileIsWider) {
  write_bytes(at("train"), "+1 1:1\n-1 2:1\n");
  write_bytes(at("test"), "1 1:1 4:0.1\n-1 2:1\n7 2:1\n");
  SvmRig rig{GetParam(), {.input = at("train"), .test = at("test")}};
  EXPECT_DOUBLE_EQ(rig.once().at("accuracy"), 2.0 / 3);
  rig.trial.save(at("a.model"));
  EXPECT_NE(read_bytes(at("a.model")).find("gamma 0.5\n"), std::string::npos);
  EXPECT_NE(read_bytes(at("a.model")).find("label -1 1\n"), std::string::npos);
}

TEST_P(Files, StepsShowTheSearchAndThenTheModelForming) {
  SvmRig rig{GetParam(),
             {.input = fruit("a.csv"),
              .parameters = {{"scale", "range"}, {"search", "on"}, {"gamma-grid", "0.1 1"}}}};
  for (std::uint32_t run = 1; !rig.said("last step"); ++run) {
    ASSERT_LT(run, 30);
    rig.trial.step(SvmRig::mode, {run, run}, {});
  }
  const auto maps = rig.events.of<trace::HeatMap>();
  EXPECT_EQ(maps.front().values.size(), 10);
  EXPECT_FALSE(std::isnan(maps.front().values[0]));
  EXPECT_TRUE(std::isnan(maps.front().values[1]));
  EXPECT_EQ(maps.back().role, trace::HeatMap::Role::confusion);
  const auto scatters = rig.events.of<trace::Scatter>();
  ASSERT_GT(scatters.size(), 1);
  EXPECT_NE(scatters.front().groups, scatters.back().groups);
  const trace::Plot convergence = rig.events.of<trace::Plot>().back();
  ASSERT_EQ(convergence.series.size(), 3);
  for (const trace::Series& series : convergence.series) {
    EXPECT_LT(series.y.back(), 1e-3);
  }
  EXPECT_GT(rig.once().at("cv_accuracy"), 0.9);
}

TEST_P(Files, SaysWhenItStopsShortOrHasNoLabels) {
  SvmRig rig{GetParam(), {.input = fruit("a.csv"), .parameters = {{"iterations", "5"}}}};
  rig.trial.measure({SvmRig::mode}, {1, 1});
  const trace::ModeResult result = rig.trial.result(SvmRig::mode);
  EXPECT_EQ(result.metrics.at("iterations"), 15);
  EXPECT_FALSE(result.verified);
  EXPECT_TRUE(result.problem.starts_with("3 of 3 pairs"));
  EXPECT_TRUE(refuses(
      [&] {
        SvmRig(GetParam(), {.input = fruit("b.csv", false), .parameters = {{"label", "none"}}});
      },
      {"no labelled rows"}));
}

TEST_P(Files, MapsTheBuiltInSceneAndTimesEitherPart) {
  for (const char* part : {"fit", "predict"}) {
    SvmRig rig{GetParam(),
               {.parameters = {{"c", "100"}, {"train-share", "0.01"}, {"timed", part}}}};
    EXPECT_GT(rig.once().at("accuracy"), 0.5);
    rig.trial.measure({SvmRig::mode}, {.least = 1, .most = 1});
    EXPECT_EQ(std::ranges::count(rig.trial.class_map().classes, 0), 0);
    EXPECT_EQ(rig.trial.class_map().classes.size(), 145 * 145);
  }
}

INSTANTIATE_TEST_SUITE_P(Svm, Files, both_devices, named_by_device);

class PublicData : public Files {
 protected:
  void SetUp() override {
    Files::SetUp();
    data = shared_data().value_or("");
    if (data.empty()) {
      GTEST_SKIP() << "CAGTP_TEST_DATA is not set.";
    }
    expected = nlohmann::json::parse(read_bytes(data / "expected.json"));
  }

  static void expect_near(const Metrics& metrics, const nlohmann::json& values) {
    const double vectors = values["n_sv"];
    EXPECT_NEAR(
        metrics.at(values.value("eval_on", "") == "train" ? "training_accuracy" : "accuracy"),
        values["accuracy"], 0.002);
    EXPECT_NEAR(metrics.at("support_vectors"), vectors, 0.01 * vectors);
  }

  /// Runs LIBSVM's programs in the temporary folder.
  [[nodiscard]] bool shell(const std::string& command) const {
    const std::string line = "cd '" + folder.path().string() + "' && (" + command + ") >log 2>&1";
    return std::system(line.c_str()) == 0;  // NOLINT(bugprone-command-processor)
  }

  fs::path data;
  nlohmann::json expected;
};

TEST_P(PublicData, TablesGiveScikitLearnsValuesWithBothSolvers) {
  for (const auto& [name, values] : expected["svm"].items()) {
    SCOPED_TRACE(name);
    trace::Settings settings{.input = data / name};
    if (!values["test_file"].is_null()) {
      settings.test = data / values["test_file"].get<std::string>();
    }
    expect_near(SvmRig(GetParam(), settings).once(), values);
    settings.parameters = {{"solver", "working-sets"}, {"working-set", "256"}};
    expect_near(SvmRig(GetParam(), settings).once(), values);
    if (values.contains("scaled_to_pm1_by_train_range")) {
      settings.parameters = {{"scale", "range"}};
      expect_near(SvmRig(GetParam(), settings).once(), values["scaled_to_pm1_by_train_range"]);
    }
  }
}

TEST_P(PublicData, ScenesGiveScikitLearnsAccuracy) {
  for (const auto& [scene, file] :
       {std::pair<std::string, std::string>{"indian_pines", "Indian_pines"},
        {"salinas_a", "SalinasA"}}) {
    for (const auto& [split, percent] : expected["scenes"][scene]["svm"].items()) {
      std::string mask = scene;
      SvmRig rig{GetParam(),
                 {.input = data / "scenes" / (file + "_corrected.mat"),
                  .labels = data / "scenes" / (file + "_gt.mat"),
                  .parameters = {{"c", "100"}, {"gamma", "0.003"}},
                  .split = data / "splits" / mask.append("_").append(split).append(".npy")}};
      EXPECT_NEAR(100 * rig.once().at("accuracy"), percent.get<double>(), 0.2) << mask;
    }
  }
}

TEST_P(PublicData, ModelsGoToLibsvmAndComeFromIt) {
  if (!shell("command -v svm-predict")) {
    GTEST_SKIP() << "LIBSVM's programs are not installed.";
  }
  for (const auto& [name, kernel, scale] : {std::tuple{"dna.scale", "rbf", "none"},
                                            {"svmguide1", "linear", "range"},
                                            {"svmguide1", "polynomial", "standard"}}) {
    SCOPED_TRACE(kernel);
    write_bytes(at("train"), read_bytes(data / "libsvm" / name));
    write_bytes(at("test"), read_bytes((data / "libsvm" / name).concat(".t")));
    SvmRig ours{GetParam(),
                {.input = at("train"),
                 .parameters = {{"kernel", kernel}, {"scale", scale}},
                 .test = at("test")}};
    ours.once();
    ours.trial.save(at("a.model"));
    ASSERT_TRUE(shell(std::string{scale} == "none" ? "cp test scaled"
                                                   : "svm-scale -r a.model.range test >scaled"));
    ASSERT_TRUE(shell("svm-predict scaled a.model out"));
    EXPECT_TRUE(ours.labels(folder.path()) == read_bytes(at("out")));
  }

  ASSERT_TRUE(
      shell("svm-scale -l 0 -s b.model.range train >scaled && svm-train -c 4 scaled b.model "
            "&& svm-scale -r b.model.range test >scaled && svm-predict scaled b.model out"));
  SvmRig theirs{GetParam(), {.input = at("test"), .parameters = {{"load", at("b.model")}}}};
  theirs.once();
  EXPECT_TRUE(theirs.labels(folder.path()) == read_bytes(at("out")));
}

INSTANTIATE_TEST_SUITE_P(Svm, PublicData, both_devices, named_by_device);

}  // namespace
}  // namespace cagtp::test
