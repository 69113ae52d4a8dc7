#include <numeric>

#include "engine/algorithms/learning/scores.hpp"
#include "engine/base/time_left.hpp"
#include "engine/data/class_layers.hpp"
#include "engine/datasets/map_statistics.hpp"
#include "tests/experiments/classify/scene_scores.hpp"

/// The expected values are those that tests/peers/statistics_reference.py prints with scikit-learn
/// 1.9.1, statsmodels 0.15.0 and SciPy.
namespace cagtp::experiments {
namespace {

using learning::ClassId;

data::ClassLayers thousand(const auto& class_of) {
  data::ClassLayers layers{{25, 40}, std::vector<std::uint8_t>(1000, learning::testing)};
  for (int i = 0; i < 1000; ++i) {
    layers.map.classes.push_back(static_cast<ClassId>(class_of(i)));
  }
  return layers;
}

int true_class(int i) { return 1 + i * i % 7 % 4; }
int first_guess(int i) { return i % 5 == 0 ? 1 + i % 6 : true_class(i); }
int second_guess(int i) { return i % 7 < 2 ? 1 + i % 3 : true_class(i); }

TEST(Statistics, F1AgreesWithScikitLearn) {
  learning::Scores scores;
  for (int i = 0; i < 1000; ++i) {
    scores.add(static_cast<ClassId>(true_class(i)), static_cast<ClassId>(first_guess(i)));
  }
  EXPECT_NEAR(scores.overall(), 0.833, 1e-14);
  EXPECT_NEAR(scores.kappa(), 0.7576021481965309, 1e-14);
  EXPECT_NEAR(scores.f1(1), 0.8858560794044665, 1e-14);
  EXPECT_NEAR(scores.f1(3), 0.8686131386861314, 1e-14);
  EXPECT_EQ(scores.f1(5), 0);
  EXPECT_NEAR(scores.mean_f1(), 0.43771068164757826, 1e-14);
}

TEST(Statistics, McNemarAgreesWithStatsmodels) {
  const data::GroundTruth labels = thousand(true_class).map;
  const auto test =
      learning::paired_test({thousand(first_guess), labels}, {thousand(second_guess), labels});
  EXPECT_EQ((std::array{test.pixels, test.both, test.only_first, test.only_second}),
            (std::array<std::uint64_t, 4>{1000, 682, 151, 128}));
  for (const auto& [counts, chi_squared, p] :
       {std::tuple{test, 1.7347670250896057, 0.1877067454980801},
        {{0, 0, 3, 12}, 4.266666666666667, 0.03515625},
        {{0, 0, 5, 5}, 0.1, 1},
        {{0, 0, 50400, 49700}, 4.881128871128871, 0.02715135992433409},
        {{}, 0, 1}}) {
    EXPECT_NEAR(counts.chi_squared(), chi_squared, 1e-12);
    EXPECT_NEAR(counts.p_value(), p, 1e-9 * p);
  }
}

TEST(Statistics, McNemarLeavesOutWhatEitherTrainedOnOrLabelledOtherwise) {
  const data::GroundTruth labels = thousand(true_class).map;
  data::GroundTruth corrected = labels;
  corrected.classes[999] = 9;
  data::ClassLayers second = thousand(second_guess);
  std::fill_n(second.uses.begin(), 300, learning::training);
  EXPECT_EQ(learning::paired_test({thousand(first_guess), labels}, {second, corrected}).pixels,
            699);
}

TEST(Statistics, DeviationIsTheSamples) {
  const auto spread = learning::spread_of(std::array{0.81, 0.845, 0.79, 0.9});
  EXPECT_NEAR(spread.mean, 0.83625, 1e-14);
  EXPECT_NEAR(spread.deviation, 0.048196645803070835, 1e-14);
}

TEST(Statistics, MajorityFilterAgreesWithSciPy) {
  const auto classes = thousand([](int i) { return (i * i / 11 + i / 3) % 5; }).map.classes;
  for (const auto& [side, weighted_sum] : {std::pair{3U, 950'272}, {9U, 913'106}}) {
    int sum = 0;
    for (int i = 0; const ClassId id : learning::majority_filtered(classes, 40, side)) {
      sum += id * i++;
    }
    EXPECT_EQ(sum, weighted_sum);
  }
}

TEST(Progress, TellsTheTimeLeftOfTheSameWorkOnly) {
  using namespace std::chrono_literals;
  TimeLeft left;
  const TimeLeft::Clock::time_point start;
  EXPECT_EQ(left.added_to("Training, epoch 1", 0.25, start), "Training, epoch 1");
  EXPECT_EQ(left.added_to("Training, epoch 2", 0.5, start + 10s),
            "Training, epoch 2, about 20 s left");
  EXPECT_EQ(left.added_to("Mapping row 9", 0.5, start + 11s), "Mapping row 9");
  EXPECT_EQ(left.added_to("Mapping row 12", 0.75, start + 311s),
            "Mapping row 12, about 5 min left");
}

/// Fields in which every eleventh pixel has the next field's spectrum.
Dataset speckled() {
  Dataset dataset = test::fields(1, 30);
  std::vector<float>& values = dataset.scene.values;
  for (std::size_t p = 0; p + 6 < dataset.scene.pixels(); p += 11) {
    std::copy_n(&values[(p + 6) * 8], 8, &values[p * 8]);
  }
  return dataset;
}

TEST_F(SceneScores, MajorityFilterIsScoredBeforeAndAfter) {
  const double plain = run({{"c", "1"}}, speckled()).at("accuracy");
  const Metrics metrics = run({{"c", "1"}, {"majority", "3"}}, speckled());
  EXPECT_EQ(metrics.at("unfiltered_accuracy"), plain);
  EXPECT_GT(metrics.at("accuracy"), plain + 0.03);
}

TEST_F(SceneScores, TrialsAreTheRunsOfSuccessiveSeeds) {
  std::vector<double> each;
  for (const char* seed : {"4", "5", "6"}) {
    each.push_back(run({{"train-share", "0.2"}, {"split-seed", seed}}, speckled()).at("accuracy"));
  }
  run({{"train-share", "0.2"}, {"split-seed", "4"}, {"trials", "3"}}, speckled());
  rig->trial.survey({"queue"});
  const Metrics metrics = rig->run("direct", false);
  const auto spread = learning::spread_of(each);
  EXPECT_GT(spread.deviation, 0);
  EXPECT_DOUBLE_EQ(metrics.at("mean[accuracy]"), spread.mean);
  EXPECT_DOUBLE_EQ(metrics.at("deviation[accuracy]"), spread.deviation);
}

TEST_F(SceneScores, SavedScoresNameTheModelSplitAndSeeds) {
  run({{"train-share", "0.2"}, {"split-seed", "4"}}, test::fields());
  rig->trial.save(at("scores.csv"));
  const std::string csv = test::read_bytes(at("scores.csv"));
  for (const char* row :
       {"\nf1,10,\"'=Corn\",1\n", "\nmapped_pixels,1,Class 1,72\n", "\nmodel,,svm,\n",
        "\nsplit,,\"20% of each class, at random\",\n", "\nsplit_seed,,,4\n"}) {
    EXPECT_NE(csv.find(row), std::string::npos) << row << csv;
  }
}

}  // namespace
}  // namespace cagtp::experiments
