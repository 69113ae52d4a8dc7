#include <cmath>
#include <cstdlib>
#include <mutex>

#include <nlohmann/json.hpp>

#include "engine/experiments/trial.hpp"
#include "tests/support/files.hpp"
#include "tests/svm/fixture.hpp"

namespace cagtp::test {
namespace {

namespace fs = std::filesystem;
using experiments::Metrics;

/// The experiment on some files, with what it has sent.
class Rig final : public trace::Sink {
 public:
  Rig(const std::string& device, trace::Settings settings)
      : choice{named(std::move(settings), device)},
        trial{choice, choice.dataset(datasets), *this, interrupt} {}

  void send(trace::Event event) override {
    const std::lock_guard lock{mutex};
    if (const auto* notice = std::get_if<trace::Notice>(&event)) {
      notices += notice->text;
    }
    events.push_back(std::move(event));
  }

  template <class Event>
  [[nodiscard]] std::vector<Event> sent() const {
    std::vector<Event> found;
    for (const trace::Event& event : events) {
      if (const auto* own = std::get_if<Event>(&event)) {
        found.push_back(*own);
      }
    }
    return found;
  }

  /// The metrics of a run that must pass its check.
  Metrics run() {
    trial.measure({mode}, {.least = 1, .most = 1, .warm = false});
    const trace::ModeResult result = trial.result(mode);
    EXPECT_TRUE(result.verified) << result.problem;
    return result.metrics;
  }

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
  std::mutex mutex;
  std::vector<trace::Event> events;
  std::string notices;
  experiments::Interrupt interrupt;
  experiments::Datasets datasets;
  experiments::Choice choice;
  experiments::Trial trial;

 private:
  static trace::Settings named(trace::Settings settings, const std::string& device) {
    settings.experiment = "svm";
    settings.device = device;
    return settings;
  }
};

class Files : public SvmOnEachDevice {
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
  Rig trained{GetParam(), {.input = fruit("a.csv"), .parameters = {{"scale", "standard"}}}};
  const double accuracy = trained.run().at("accuracy");
  EXPECT_GT(accuracy, 0.9);
  trained.trial.save(at("a.model"));
  EXPECT_EQ(read_bytes(at("a.model.labels")), "1 pear\n2 red apple\n3 fig\n");

  Rig scored{GetParam(), {.input = at("a.csv"), .parameters = {{"model", at("a.model")}}}};
  EXPECT_EQ(scored.run().at("accuracy"), accuracy);
  Rig unlabelled{GetParam(),
                 {.input = fruit("b.csv", false),
                  .parameters = {{"model", at("a.model")}, {"label", "none"}}}};
  EXPECT_FALSE(unlabelled.run().contains("accuracy"));
  EXPECT_EQ(unlabelled.labels(folder.path()), trained.labels(folder.path()));
  EXPECT_TRUE(refuses(
      [&] { Rig(GetParam(), {.input = at("b.csv"), .parameters = {{"model", at("a.model")}}}); },
      {"uses features 2", "label to none"}));

  Rig unscaled{GetParam(), {.input = at("a.csv")}};
  unscaled.run();
  EXPECT_NE(unscaled.notices.find("differ widely"), std::string::npos);
  unscaled.trial.save(at("a.model"));
  EXPECT_FALSE(fs::exists(at("a.model.range")));
}

TEST_P(Files, GammaFollowsTheTrainingFileWhenTheTestFileIsWider) {
  write_bytes(at("train"), "+1 1:1\n-1 2:1\n");
  write_bytes(at("test"), "1 1:1 4:0.1\n-1 2:1\n7 2:1\n");
  Rig rig{GetParam(), {.input = at("train"), .test = at("test")}};
  EXPECT_DOUBLE_EQ(rig.run().at("accuracy"), 2.0 / 3);
  rig.trial.save(at("a.model"));
  EXPECT_NE(read_bytes(at("a.model")).find("gamma 0.5\n"), std::string::npos);
  EXPECT_NE(read_bytes(at("a.model")).find("label -1 1\n"), std::string::npos);
}

TEST_P(Files, StepsShowTheSearchAndThenTheModelForming) {
  Rig rig{GetParam(),
          {.input = fruit("a.csv"),
           .parameters = {{"scale", "range"}, {"search", "on"}, {"gamma-grid", "0.1 1"}}}};
  for (std::uint32_t run = 1; rig.notices.find("last step") == std::string::npos; ++run) {
    ASSERT_LT(run, 30);
    rig.trial.step(Rig::mode, {run, run}, {});
  }
  const auto maps = rig.sent<trace::HeatMap>();
  EXPECT_EQ(maps.front().values.size(), 10);
  EXPECT_FALSE(std::isnan(maps.front().values[0]));
  EXPECT_TRUE(std::isnan(maps.front().values[1]));
  EXPECT_EQ(maps.back().role, trace::HeatMap::Role::confusion);
  const auto scatters = rig.sent<trace::Scatter>();
  ASSERT_GT(scatters.size(), 1);
  EXPECT_NE(scatters.front().groups, scatters.back().groups);
  const trace::Plot convergence = rig.sent<trace::Plot>().back();
  ASSERT_EQ(convergence.series.size(), 3);
  for (const trace::Series& series : convergence.series) {
    EXPECT_LT(series.y.back(), 1e-3);
  }
  EXPECT_GT(rig.run().at("cv_accuracy"), 0.9);
}

TEST_P(Files, SaysWhenItStopsShortOrHasNoLabels) {
  Rig rig{GetParam(), {.input = fruit("a.csv"), .parameters = {{"iterations", "5"}}}};
  EXPECT_EQ(rig.run().at("iterations"), 15);
  EXPECT_NE(rig.notices.find("3 of 3 pairs"), std::string::npos);
  EXPECT_TRUE(refuses(
      [&] { Rig(GetParam(), {.input = fruit("b.csv", false), .parameters = {{"label", "none"}}}); },
      {"no labelled rows"}));
}

TEST_P(Files, MapsTheBuiltInSceneAndTimesEitherPart) {
  for (const char* part : {"fit", "predict"}) {
    Rig rig{GetParam(), {.parameters = {{"c", "100"}, {"train-share", "0.01"}, {"timed", part}}}};
    EXPECT_GT(rig.run().at("accuracy"), 0.5);
    rig.trial.measure({Rig::mode}, {.least = 1, .most = 1});
    EXPECT_EQ(std::ranges::count(rig.trial.class_map().classes, 0), 0);
    EXPECT_EQ(rig.trial.class_map().classes.size(), 145 * 145);
  }
}

INSTANTIATE_TEST_SUITE_P(Svm, Files, svm_devices, svm_device_name);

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
    EXPECT_NEAR(metrics.at("accuracy"), values["accuracy"], 0.002);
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
    expect_near(Rig(GetParam(), settings).run(), values);
    settings.parameters = {{"solver", "working-sets"}, {"working-set", "256"}};
    expect_near(Rig(GetParam(), settings).run(), values);
    if (values.contains("scaled_to_pm1_by_train_range")) {
      settings.parameters = {{"scale", "range"}};
      expect_near(Rig(GetParam(), settings).run(), values["scaled_to_pm1_by_train_range"]);
    }
  }
}

TEST_P(PublicData, ScenesGiveScikitLearnsAccuracy) {
  for (const auto& [scene, file] :
       {std::pair<std::string, std::string>{"indian_pines", "Indian_pines"},
        {"salinas_a", "SalinasA"}}) {
    for (const auto& [split, percent] : expected["scenes"][scene]["svm"].items()) {
      std::string mask = scene;
      Rig rig{GetParam(),
              {.input = data / "scenes" / (file + "_corrected.mat"),
               .labels = data / "scenes" / (file + "_gt.mat"),
               .parameters = {{"c", "100"}, {"gamma", "0.003"}},
               .split = data / "splits" / mask.append("_").append(split).append(".npy")}};
      EXPECT_NEAR(100 * rig.run().at("accuracy"), percent.get<double>(), 0.2) << mask;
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
    Rig ours{GetParam(),
             {.input = at("train"),
              .parameters = {{"kernel", kernel}, {"scale", scale}},
              .test = at("test")}};
    ours.run();
    ours.trial.save(at("a.model"));
    ASSERT_TRUE(shell(std::string{scale} == "none" ? "cp test scaled"
                                                   : "svm-scale -r a.model.range test >scaled"));
    ASSERT_TRUE(shell("svm-predict scaled a.model out"));
    EXPECT_TRUE(ours.labels(folder.path()) == read_bytes(at("out")));
  }

  ASSERT_TRUE(
      shell("svm-scale -l 0 -s b.model.range train >scaled && svm-train -c 4 scaled b.model "
            "&& svm-scale -r b.model.range test >scaled && svm-predict scaled b.model out"));
  Rig theirs{GetParam(), {.input = at("test"), .parameters = {{"model", at("b.model")}}}};
  theirs.run();
  EXPECT_TRUE(theirs.labels(folder.path()) == read_bytes(at("out")));
}

INSTANTIATE_TEST_SUITE_P(Svm, PublicData, svm_devices, svm_device_name);

}  // namespace
}  // namespace cagtp::test
