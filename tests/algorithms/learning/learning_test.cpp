#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/algorithms/learning/scaling.hpp"
#include "engine/algorithms/learning/scores.hpp"
#include "engine/data/table.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/datasets/pca.hpp"
#include "engine/datasets/scatter.hpp"
#include "engine/datasets/split.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::learning {
namespace {

Dataset table_of(std::size_t columns, std::vector<double> values) {
  return {.table = std::make_shared<data::Table>(
              data::Table{"given", values.size() / columns, columns, std::move(values)})};
}

TEST(Samples, LeaveOutWhatIsUnusableAndSaySo) {
  // The bands: bad, all no-data, constant, and two good ones.
  const Dataset dataset{.scene = {.name = "given",
                                  .rows = 2,
                                  .columns = 2,
                                  .bands = 5,
                                  .values = {NAN, -9, 7, 1, 2,  0, -9, 7, NAN, 4,  //
                                             0,   -9, 7, 5, -9, 0, -9, 7, 6,   8},
                                  .bad_bands = {0},
                                  .no_data = -9.0F},
                        .truth = data::GroundTruth{2, 2, {300, 1, 1, 0}}};
  const Samples samples = samples_of(dataset, 4);
  EXPECT_EQ(samples.values, (std::vector<float>{1, 2, 0, 0, 6, 8, 0, 0}));
  EXPECT_EQ(samples.classes, (std::vector<ClassId>{300, 0}));
  ASSERT_EQ(samples.remarks.size(), 4U);
  EXPECT_EQ(samples.remarks[3], "1 of 5 bands are constant and were left out: 3.");
  EXPECT_EQ(map_of(samples, std::vector<ClassId>{300, 1}, dataset).classes,
            (std::vector<ClassId>{300, 0, 0, 1}));
  EXPECT_EQ(band_list(std::vector<std::size_t>{0, 1, 2, 6}), "1–3, 7");
  EXPECT_TRUE(
      test::refuses([] { samples_of(table_of(2, {1, 2, 3, 1e200})); }, {"sample 2", "feature 2"}));
}

TEST(Scaling, IsFittedOnTheChosenRowsOnly) {
  const Dataset dataset = table_of(2, {1, 5, 3, 5, 700, 6});
  const std::vector<std::uint32_t> first_two{0, 1};
  const auto scaled = [&](const std::string& scale, Rows rows) {
    Samples samples = samples_of(dataset);
    fit_scaling(samples, scale_of({{scale_parameter("auto")}, {{"scale", scale}}}, dataset), rows)
        .apply(samples);
    return samples;
  };
  EXPECT_EQ(scaled("standard", first_two).values, (std::vector<float>{-1, 0, 1, 0, 698, 0}));
  EXPECT_EQ(scaled("range", first_two).values, (std::vector<float>{0, 0, 1, 0, 349.5, 0}));
  EXPECT_EQ(scaled("auto", {}).values, samples_of(dataset).values);
  EXPECT_NE(range_remark(samples_of(dataset), dataset).find("feature 1 spans 699"),
            std::string::npos);
  EXPECT_TRUE(range_remark(samples_of(dataset), dataset, first_two).empty());
  EXPECT_EQ(scale_of({{scale_parameter("auto")}, {}}, Dataset{}), Scale::standard);
}

TEST(Split, TakesItsShareOfEachClass) {
  std::vector<ClassId> classes(100, 5);
  classes.insert(classes.end(), {0, 9, 9, 700});
  const auto uses = random_split(classes, 0.1, 0).uses;
  EXPECT_EQ(std::count(uses.begin(), uses.begin() + 100, training), 10);
  EXPECT_EQ(uses[100], unused);
  EXPECT_EQ(uses[101] + uses[102], training + testing);
  EXPECT_EQ(uses[103], training);
  EXPECT_NE(uses, random_split(classes, 0.1, 1).uses);
}

TEST(Split, KeepsAGuardBandAroundTrainingPixels) {
  const auto uses = block_split({16, 16, std::vector<ClassId>(256, 1)}, 8, 3, 0).uses;
  EXPECT_EQ(std::ranges::count(uses, training), 128);
  EXPECT_EQ(std::ranges::count(uses, testing), 2 * 5 * 5);
  EXPECT_EQ(uses[11], testing);
  EXPECT_EQ(uses[10], unused);
}

TEST(Scores, AreThoseOfTheDefinitions) {
  Scores scores;
  for (int i = 0; i < 50; ++i) {
    scores.add(i < 25 ? 1 : 300, i < 20 || (i >= 25 && i < 35) ? 1 : 300);
  }
  scores.add(0, 1);
  EXPECT_DOUBLE_EQ(scores.overall(), 0.7);
  EXPECT_DOUBLE_EQ(scores.average(), 0.7);
  EXPECT_NEAR(scores.kappa(), 0.4, 1e-12);
  EXPECT_DOUBLE_EQ(scores.producers(1), 0.8);
  EXPECT_DOUBLE_EQ(scores.users(300), 0.75);
  const auto map = scores.confusion({}, {.truth = data::GroundTruth{1, 2, {1, 300}}});
  EXPECT_EQ(map.values, (std::vector<double>{20, 5, 10, 15}));
  EXPECT_EQ(map.classes, (std::vector<int>{1, 2}));
  EXPECT_NE(scores.csv({{1, "=1+1"}}).find("producers_accuracy,1,\"'=1+1\",0.8\n"),
            std::string::npos);
}

TEST(Pca, FindsTheAxesOfTallAndWideTables) {
  for (const Dataset& dataset :
       {table_of(3, {3, 4, 1, -3, -4, 1}), table_of(3, {3, 4, 1, -3, -4, 1, 3, 4, 1, -3, -4, 1})}) {
    const Samples samples = samples_of(dataset);
    const Pca pca = fit_pca(samples, 2);
    EXPECT_NEAR(pca.axes[0], 0.6, 1e-12);
    EXPECT_NEAR(pca.variances[0], 25, 1e-12);
    EXPECT_EQ(pca.variances[1], 0);
    EXPECT_NEAR(ScatterPlot(samples, dataset).event("", {}, {}).x[1], -5, 1e-12);
  }
}

TEST(Labels, StayTextInASpreadsheet) {
  const data::Table table{.rows = 2, .classes = {"-1", "@a,\"b\""}, .labels = {0, 1}};
  EXPECT_EQ(labels_csv(table, std::vector<ClassId>{2, 1}, {{1, "-x"}}, "cluster"),
            "row,cluster,label\n1,2,-1\n2,\"'-x\",\"'@a,\"\"b\"\"\"\n");
}

}  // namespace
}  // namespace cagtp::learning
