#include <cmath>
#include <random>

#include <fmt/format.h>

#include "tests/support/rig.hpp"

namespace cagtp::test {
namespace {

/// Tables whose class is told by two features u and v, each drawn between 0 and 1.
class HonestSvm : public OnEachDevice {
 protected:
  using Row = std::function<std::string(int row, double u, double v, int label)>;

  [[nodiscard]] std::string at(const std::string& name) const { return folder_.path() / name; }

  [[nodiscard]] std::string table(const std::string& name, std::string text, const Row& row,
                                  unsigned seed = 1, int rows = 120) const {
    std::mt19937 random{seed};
    for (int r = 0; r < rows; ++r) {
      const double u = static_cast<double>(random() % 1000) / 1000;
      const double v = static_cast<double>(random() % 1000) / 1000;
      text += row(r, u, v, u + 0.3 * v > 0.65 ? 1 : 0) + '\n';
    }
    write_bytes(at(name), text);
    return at(name);
  }

  static std::unique_ptr<Rig> open(trace::Settings settings) {
    settings.experiment = "svm";
    settings.device = GetParam();
    return std::make_unique<Rig>(settings);
  }

  /// Saves its model too.
  Metrics train(const trace::Settings& settings) const {
    const auto rig = open(settings);
    Metrics metrics = rig->run("device-queue", false);
    rig->trial.save(at("m.model"));
    return metrics;
  }

  Metrics apply(const std::string& input, Values values = {}) const {
    values["load"] = at("m.model");
    return open({.input = input, .parameters = values})->run("device-queue", false);
  }

  static std::string plain(int /*row*/, double u, double v, int label) {
    return fmt::format("{},{},{}", u, v, label);
  }

  /// A cube of noise whose first band hints at the class, stored as (value − offset) / scale.
  static Dataset noisy_scene(double scale = 1, double offset = 0) {
    constexpr std::size_t side = 18;
    Dataset dataset{.scene = {.name = "cube", .rows = side, .columns = side, .bands = 4},
                    .truth = data::GroundTruth{side, side}};
    std::mt19937 random{4};
    for (std::size_t p = 0; p < side * side; ++p) {
      const auto id = static_cast<std::uint16_t>(1 + random() % 2);
      dataset.truth->classes.push_back(id);
      for (std::size_t band = 0; band < 4; ++band) {
        const auto value = static_cast<double>(random() % 64 + (band == 0 ? 16U * id : 0)) / 128;
        dataset.scene.values.push_back(static_cast<float>((value - offset) / scale));
      }
    }
    if (scale != 1) {
      dataset.scene.scale.assign(4, scale);
      dataset.scene.offset.assign(4, offset);
    }
    return dataset;
  }

 private:
  TemporaryFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(Svm, HonestSvm, both_devices, named_by_device);

TEST_P(HonestSvm, NoiseThatIsLearnedByHeartScoresAsChanceDoes) {
  const std::string noise = table("a.csv", "u,v,kind\n", [](int row, double u, double v, int) {
    return plain(row, u, v, row % 3);
  });
  const Metrics metrics = train({.input = noise, .parameters = {{"gamma", "1e4"}, {"c", "10"}}});
  EXPECT_GT(metrics.at("training_accuracy"), 0.97);
  EXPECT_LT(metrics.at("accuracy"), 0.47);
  const Metrics searched = train(
      {.input = table("b.csv", "", plain), .parameters = {{"search", "on"}, {"c-grid", "1 100"}}});
  EXPECT_GT(searched.at("accuracy"), 0.9);
}

TEST_P(HonestSvm, CrossValidationIsNoPartOfTheRunsTasks) {
  const auto rig = open({.input = table("a.csv", "", plain)});
  rig->trial.trace("grid", {1, 1}, {.cupti = false});
  rig->run("grid");
  EXPECT_EQ(rig->traced_tasks(), rig->trial.result("grid").tasks);
  EXPECT_NE(rig->events.of<trace::HeatMap>().back().note.find("5 folds"), std::string::npos);
}

TEST_P(HonestSvm, AnIdIsNoFeatureUnlessItIsKept) {
  const std::string sorted = table("a.csv", "u,No,kind\n", [](int row, double u, double, int) {
    return fmt::format("{},{},{}", u, 500 + row, row / 60);
  });
  EXPECT_GT(train({.input = sorted, .parameters = {{"keep-columns", "No"}}}).at("accuracy"), 0.9);
  EXPECT_GT(apply(sorted).at("accuracy"), 0.9);
  const Metrics without = train({.input = sorted, .parameters = {{"test-share", "0.5"}}});
  EXPECT_LT(without.at("accuracy"), 0.7);
  EXPECT_EQ(apply(sorted).at("accuracy"), without.at("accuracy"));
}

TEST_P(HonestSvm, ALoadedModelFindsItsColumnsInAnyForm) {
  const std::string training =
      table("a.csv", "id,site,u,v,kind\n", [](int row, double u, double v, int label) {
        return fmt::format("{},s{},{}", row, row % 4, plain(row, u, v, label));
      });
  const double expected = train({.input = training,
                                 .parameters = {{"drop-columns", "site"}, {"scale", "standard"}},
                                 .test = table("b.csv", "u,v,kind\n", plain, 2)})
                              .at("accuracy");
  EXPECT_GT(expected, 0.9);
  const auto accuracy_of = [&](const std::string& header, const char* form) {
    const Row row = [&](int, double u, double v, int label) {
      return fmt::format(fmt::runtime(form), u, v, label);
    };
    return apply(table("c.txt", header, row, 2)).at("accuracy");
  };
  EXPECT_EQ(accuracy_of("kind,V,site,u\n", "{2},{1},north,{0}"), expected);
  EXPECT_EQ(accuracy_of("", "{0},{1},{2}"), expected);
  EXPECT_EQ(accuracy_of("", "{2} 0:{0} 1:{1}"), expected);
  EXPECT_TRUE(refuses([&] { accuracy_of("u,w,kind\n", "{0},{1},{2}"); }, {"lacks", "\"v\""}));

  const Row from_zero = [](int, double u, double v, int label) {
    return fmt::format("{} 0:{} 1:{}", label, u, v);
  };
  const double sparse =
      train({.input = table("d.svm", "", from_zero), .test = at("b.csv")}).at("accuracy");
  EXPECT_GT(sparse, 0.9);
  EXPECT_EQ(accuracy_of("", "{0},{1},{2}"), sparse);
  EXPECT_EQ(accuracy_of("", "{2} 1:{0} 2:{1}"), sparse);
}

TEST_P(HonestSvm, FeaturesFarFromZeroScoreAsNearOnesDo) {
  struct Case {
    double origin;
    double unit;
    Values values;
  };
  for (const auto& [origin, unit, values] : {Case{1.6e9, 20, {{"scale", "standard"}, {"c", "30"}}},
                                             {1.6e18, 4e15, {{"scale", "range"}}},
                                             {1.6e18, 0x1p30, {{"gamma", "1e-17"}}},
                                             {6.1e6, 1, {{"gamma", "5"}}},
                                             {9.8e4, 10, {{"kernel", "linear"}}},
                                             {2e3, 10, {{"kernel", "linear"}, {"c", "10"}}}}) {
    SCOPED_TRACE(origin);
    const auto accuracy_at = [&, unit = unit, values = values](double from) {
      const Row row = [&](int r, double u, double v, int label) {
        return plain(r, from + unit * u, from + unit * v, label);
      };
      return train({.input = table("a.csv", "", row),
                    .parameters = values,
                    .test = table("b.csv", "", row, 2)})
          .at("accuracy");
    };
    const double near = accuracy_at(0);
    const double far = accuracy_at(origin);
    EXPECT_GT(near, 0.9);
    EXPECT_NEAR(far, near, 0.01);
    EXPECT_EQ(apply(at("b.csv")).at("accuracy"), far);
    if (!values.contains("scale")) {
      EXPECT_EQ(apply(at("b.csv"), {{"scale", "none"}}).at("accuracy"), far);
    }
  }
}

TEST_P(HonestSvm, AModelThatRoundingHasSpoiledFailsItsCheck) {
  const auto rig =
      open({.input = table("a.csv", "",
                           [](int row, double u, double v, int label) {
                             return plain(row, 3e4 + 9 * u, v, label);
                           }),
            .parameters = {{"kernel", "polynomial"}, {"degree", "1"}, {"iterations", "100000"}}});
  rig->trial.measure({"grid"}, {1, 1});
  EXPECT_FALSE(rig->trial.result("grid").verified);
  EXPECT_NE(rig->trial.result("grid").problem.find("cale"), std::string::npos);
}

TEST_P(HonestSvm, ALoadedModelIsNotScoredOnItsTrainingRows) {
  const Values by_heart{{"gamma", "3000"}, {"c", "10"}, {"test-share", "0.25"}};
  const Metrics trained = train({.input = table("a.csv", "", plain), .parameters = by_heart});
  const Metrics loaded = apply(at("a.csv"));
  EXPECT_EQ(loaded.at("accuracy"), trained.at("accuracy"));
  EXPECT_EQ(loaded.at("training_accuracy"), 1);
  EXPECT_LT(apply(table("cut.csv", "", plain, 1, 80)).at("accuracy"), 0.8);

  // Where rows repeat by chance, a test row is not taken for the training row that it equals.
  const Row coarse = [](int row, double u, double v, int label) {
    return plain(row, std::round(9 * u), std::round(9 * v), label);
  };
  const double expected =
      train({.input = table("b.csv", "", coarse), .test = table("c.csv", "", coarse, 2)})
          .at("accuracy");
  EXPECT_EQ(apply(at("c.csv")).at("accuracy"), expected);
}

TEST_P(HonestSvm, AModelOfASceneKnowsItsPixelsAndItsUnits) {
  Rig trained{"svm",
              GetParam(),
              {{"train-share", "0.7"}, {"c", "50"}, {"gamma", "3"}},
              noisy_scene(0x1p-14, -0.125)};
  const Metrics metrics = trained.run("device-queue", false);
  EXPECT_GT(metrics.at("training_accuracy"), metrics.at("accuracy") + 0.2);
  trained.trial.save(at("m.model"));
  const Values load{{"load", at("m.model")}};
  EXPECT_EQ(Rig("svm", GetParam(), load, noisy_scene(0x1p-14, -0.125)).run().at("accuracy"),
            metrics.at("accuracy"));
  Rig fractions{"svm", GetParam(), load, noisy_scene()};
  fractions.run();
  EXPECT_EQ(fractions.trial.class_map().classes, trained.trial.class_map().classes);

  Dataset narrow = noisy_scene();
  narrow.scene.bands = 2;
  EXPECT_TRUE(refuses([&] { Rig("svm", GetParam(), load, narrow); }, {"2 bands", "on 4"}));
}

TEST_P(HonestSvm, AModelWithoutARecordWorksAsItDid) {
  // It takes class 2 for a first feature above 40, and uses that although it counts the rows.
  write_bytes(at("m.model"),
              "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho -80\nlabel 1 2\n"
              "nr_sv 1 1\nSV\n1 1:39\n-1 1:41\n");
  write_bytes(at("m.model.labels"), "1 0.5\n2 1.5\n");
  write_bytes(at("a.csv"), "n,u,kind\n41,3,1.50\n42,8,1.50\n43,1,0.50\n44,5,1.50\n");
  EXPECT_EQ(apply(at("a.csv")).at("accuracy"), 0.75);

  // As stored, every pixel is of class 2; in the declared units, none would be.
  Rig stored{"svm", GetParam(), {{"load", at("m.model")}}, noisy_scene(0x1p-14, -0.125)};
  stored.run();
  EXPECT_EQ(std::ranges::count(stored.trial.class_map().classes, 1), 0);
  EXPECT_NE(stored.events.of<trace::HeatMap>().back().note.find("at random"), std::string::npos);
}

TEST_P(HonestSvm, AModelsFilesMustBelongTogether) {
  train({.input = table("a.csv", "", plain), .parameters = {{"scale", "range"}}});
  std::filesystem::remove(at("m.model.range"));
  EXPECT_TRUE(refuses([&] { apply(at("a.csv")); }, {"m.model.range", "missing"}));
  const std::string record = read_bytes(at("m.model.training"));
  train({.input = at("a.csv")});
  write_bytes(at("m.model.training"), record);
  EXPECT_TRUE(refuses([&] { apply(at("a.csv")); }, {"m.model.training", "another model"}));
  write_bytes(at("m.model.training"), record.substr(0, 50));
  EXPECT_TRUE(refuses([&] { apply(at("a.csv")); }, {"m.model.training", "damaged"}));
}

TEST_P(HonestSvm, SavedLabelsKeepTheRowNumbersOfTheFile) {
  write_bytes(at("a.csv"), "u,kind\n0,a\nNA,a\n0.5,a\n7,b\n9,b\n");
  for (const char* experiment : {"svm", "kmeans"}) {
    Rig rig{{.experiment = experiment,
             .device = GetParam(),
             .input = at("a.csv"),
             .parameters = {{"missing", "drop"}, {"label", "kind"}}}};
    rig.run();
    rig.trial.save(at("out.csv"));
    const std::string saved = read_bytes(at("out.csv"));
    EXPECT_EQ(saved.find("\n2,"), std::string::npos) << saved;
    EXPECT_NE(saved.find("\n5,"), std::string::npos) << saved;
  }
}

}  // namespace
}  // namespace cagtp::test
