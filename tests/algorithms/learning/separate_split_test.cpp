#include "engine/datasets/separate_split.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <gtest/gtest.h>

namespace cagtp::learning {
namespace {

using ClassSet = std::set<ClassId>;

ClassSet classes_used(const data::GroundTruth& truth, const Split& split, Use use) {
  ClassSet ids;
  for (std::size_t p = 0; p < split.uses.size(); ++p) {
    if (split.uses[p] == use) {
      ids.insert(truth.classes[p]);
    }
  }
  return ids;
}

int distance_between(int p, int q, int columns) {
  return std::max(std::abs(p / columns - q / columns), std::abs(p % columns - q % columns));
}

/// By a look at every pair.
int least_distance(const Split& split, int columns) {
  std::vector<int> trained;
  std::vector<int> tested;
  for (int p = 0; p < std::ssize(split.uses); ++p) {
    if (split.uses[p] != unused) {
      (split.uses[p] == training ? trained : tested).push_back(p);
    }
  }
  int least = INT32_MAX;
  for (const int p : trained) {
    for (const int q : tested) {
      least = std::min(least, distance_between(p, q, columns));
    }
  }
  return least;
}

TEST(SeparateSplit, KeepsEveryClassOfIndianPinesThatIsWideEnoughOnBothSides) {
  const data::GroundTruth truth = data::sample_ground_truth();
  for (const std::uint64_t seed : {0U, 5U}) {
    const Split split = separate_split(truth, 6, seed);
    EXPECT_EQ(least_distance(split, 145), 7);
    EXPECT_EQ(classes_used(truth, split, training).size(), 16U);
    // Class 7 is one field of 7 × 4 pixels.
    const ClassSet tested = classes_used(truth, split, testing);
    EXPECT_EQ(tested.size(), 15U);
    EXPECT_FALSE(tested.contains(7));
    ASSERT_EQ(split.remarks.size(), 1U);
    EXPECT_NE(split.remarks[0].find(": " + truth.names.at(7) + '.'), std::string::npos);
    EXPECT_GT(std::ranges::count(split.uses, training), 10'249 / 4);
    EXPECT_GT(std::ranges::count(split.uses, testing), 10'249 / 4);
  }
  EXPECT_NE(separate_split(truth, 6, 0).uses, separate_split(truth, 6, 5).uses);
}

TEST(SeparateSplit, TestsAsManyClassesAsASearchOfAllSplits) {
  constexpr int side = 14;
  constexpr int points = 10;
  std::mt19937 random;
  for (int trial = 0; trial < 150; ++trial) {
    data::GroundTruth truth{side, side, std::vector<ClassId>(std::size_t{side} * side)};
    std::vector<int> pixels;
    while (pixels.size() < points) {
      if (const auto p = static_cast<int>(random() % truth.classes.size()); truth.classes[p] == 0) {
        truth.classes[p] = static_cast<ClassId>(1 + pixels.size() % 3);
        pixels.push_back(p);
      }
    }
    int most = 0;
    for (unsigned trains = 0; trains < 1U << points; ++trains) {
      unsigned trained = 0;
      unsigned tested = 0;
      for (int i = 0; i < points; ++i) {
        bool far = true;
        for (int j = 0; j < points; ++j) {
          far =
              far && ((trains >> j & 1U) == 0 || distance_between(pixels[i], pixels[j], side) > 5);
        }
        trained |= (trains >> i & 1U) << i % 3;
        tested |= (far ? 1U : 0U) << i % 3;
      }
      most = std::max(most, trained == 7 ? __builtin_popcount(tested) : 0);
    }
    const Split split = separate_split(truth, 5, 0);
    EXPECT_GT(least_distance(split, side), 5) << trial;
    EXPECT_EQ(classes_used(truth, split, training), (ClassSet{1, 2, 3})) << trial;
    EXPECT_EQ(std::ssize(classes_used(truth, split, testing)), most) << trial;
  }
}

TEST(SeparateSplit, TrainsOnEverythingWhereNoGroundIsApart) {
  data::GroundTruth truth{5, 7, std::vector<ClassId>(35, 4)};
  truth.classes[3] = 9;
  const Split split = separate_split(truth, 6, 0);
  EXPECT_EQ(std::ranges::count(split.uses, training), 35);
  EXPECT_NE(split.remarks.at(0).find("no accuracy"), std::string::npos);
}

TEST(SeparateSplit, CountsOnlyPixelsThatHaveValues) {
  const float none = -5;
  const Dataset dataset{.scene = {.rows = 1,
                                  .columns = 3,
                                  .bands = 4,
                                  .values = {1, none, NAN, 1, 1, none, 1, NAN, none, none, 1, 1},
                                  .bad_bands = {2},
                                  .no_data = none},
                        .truth = data::GroundTruth{1, 3, {7, 8, 9}}};
  EXPECT_EQ(labels_with_values(dataset, {}).classes, (std::vector<ClassId>{7, 0, 0}));
  EXPECT_EQ(labels_with_values(dataset, std::vector<std::size_t>{3}).classes,
            (std::vector<ClassId>{7, 8, 0}));
}

}  // namespace
}  // namespace cagtp::learning
