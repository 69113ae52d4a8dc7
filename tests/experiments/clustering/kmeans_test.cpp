#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include <nlohmann/json.hpp>

#include "engine/algorithms/clustering/agreement.hpp"
#include "engine/algorithms/clustering/reference.hpp"
#include "engine/launches/launches.hpp"
#include "tests/support/rig.hpp"

namespace cagtp::test {
namespace {

using namespace clustering;

data::Scene blobs(std::size_t pixels, std::size_t bands, std::size_t centres) {
  std::mt19937 random{7};
  std::normal_distribution<float> noise;
  std::vector<float> means(centres * bands);
  std::ranges::generate(means, [&] { return 4 * noise(random); });
  data::Scene scene{.name = "blobs", .rows = 1, .columns = pixels, .bands = bands};
  for (std::size_t at = 0; at < pixels * bands; ++at) {
    scene.values.push_back(1000 + means[at / bands % centres * bands + at % bands] + noise(random));
  }
  return scene;
}

/// The textbook algorithm, in FP64. Returns the labels of the last iteration.
std::vector<std::uint8_t> textbook_lloyd(const Points& points, const std::vector<float>& seeds,
                                         int iterations) {
  const std::size_t d = points.stride;
  std::vector<double> centres(seeds.begin(), seeds.end());
  std::vector<std::uint8_t> labels(points.count);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    std::vector<double> sums(centres.size());
    std::vector<double> counts(centres.size() / d);
    for (std::size_t p = 0; p < points.count; ++p) {
      std::vector<double> distances(counts.size());
      for (std::size_t at = 0; at < centres.size(); ++at) {
        const double difference = points.row(p)[at % d] - centres[at];
        distances[at / d] += difference * difference;
      }
      labels[p] =
          static_cast<std::uint8_t>(std::ranges::min_element(distances) - distances.begin());
      ++counts[labels[p]];
      for (std::size_t i = 0; i < d; ++i) {
        sums[labels[p] * d + i] += points.row(p)[i];
      }
    }
    for (std::size_t at = 0; at < centres.size(); ++at) {
      centres[at] = counts[at / d] > 0 ? sums[at] / counts[at / d] : centres[at];
    }
  }
  return labels;
}

using KMeans = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(On, KMeans, testing::Values("cpu", "cuda:0"), named_by_device);

TEST_P(KMeans, AgreesWithTheTextbookAtAwkwardSizes) {
  struct Size {
    std::size_t pixels, bands;
    int k;
  };
  const Device on = device(GetParam());
  const auto grid = open_launches(Standard::grid, on, kmeans_tasks());
  // One point; past a tile of points, of clusters and of values; many tiles per task.
  for (const auto [pixels, bands, k] :
       {Size{1, 1, 1}, {161, 3, 2}, {700, 203, 17}, {330, 530, 5}, {900, 9, 255}, {50'000, 5, 4}}) {
    SCOPED_TRACE(testing::Message() << pixels << " × " << bands << ", k = " << k);
    const Points points = points_of(blobs(pixels, bands, static_cast<std::size_t>(k)), "none");
    const auto seeds = seed_centres(points, k, 3);
    Lloyd lloyd{on, points, seeds, {k, 4, 0, false}};
    lloyd.reset();
    lloyd.run(*grid, 0, 4);
    const auto expected = textbook_lloyd(points, seeds, 4);
    const auto labels = lloyd.labels(0);
    // FP32 may put a point on the other side of a boundary.
    const auto same = std::inner_product(labels.begin(), labels.end(), expected.begin(),
                                         std::size_t{0}, std::plus{}, std::equal_to{});
    EXPECT_GE(same, pixels - pixels / 300);
    EXPECT_EQ(verify(points, lloyd.clustering(0)).problem, "");
  }
}

TEST_P(KMeans, InertiaAgreesWithScikitLearnOnBothScenes) {
  const auto folder = shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  const auto expected = nlohmann::json::parse(std::ifstream{*folder / "expected.json"})["scenes"];
  for (const auto& [name, file] : {std::pair{"indian_pines", "Indian_pines_corrected.mat"},
                                   {"salinas_a", "SalinasA_corrected.mat"}}) {
    const auto& theirs = expected[name]["kmeans"];
    Rig rig{"kmeans",
            GetParam(),
            {{"k", theirs["k"].dump()}},
            Dataset{data::read_scene(*folder / "scenes" / file)}};
    EXPECT_NEAR(rig.run().at("inertia") / theirs["inertia"].get<double>(), 1, 0.01) << name;
  }
}

TEST_P(KMeans, SaysWhenThereAreFewerClustersThanAsked) {
  data::Scene scene{.name = "few", .rows = 17, .columns = 1, .bands = 2};
  for (int p = 0; p < 17; ++p) {
    scene.values.insert(scene.values.end(), {0.1F * static_cast<float>(p % 9), 3});
  }
  Rig rig{"kmeans", GetParam(), {{"k", "10"}}, Dataset{scene}};
  const Metrics metrics = rig.run();
  EXPECT_EQ(metrics.at("clusters"), 9);
  EXPECT_TRUE(rig.said("There are 9 clusters"));
  EXPECT_TRUE(
      refuses([&] { Rig("kmeans", GetParam(), {{"k", "18"}}, Dataset{scene}); }, {"only 17"}));
}

TEST_P(KMeans, LeavesOutWhatIsNotANumberAndKeepsClassIds) {
  // Bands: the signal, no data at all, a constant. Pixel 2 is broken.
  const data::Scene scene{
      .name = "holes",
      .rows = 1,
      .columns = 5,
      .bands = 3,
      .values = {0, NAN, 7, 1, NAN, 7, INFINITY, NAN, 7, 100, NAN, 7, 101, NAN, 7}};
  const data::GroundTruth truth{1, 5, {14, 14, 1, 1000, 0}};
  Rig rig{"kmeans", GetParam(), {{"k", "2"}, {"scale", "standard"}}, Dataset{scene, truth}};
  const Metrics metrics = rig.run();
  EXPECT_EQ(rig.trial.class_map().classes, (std::vector<std::uint16_t>{14, 14, 0, 1000, 1000}));
  EXPECT_NEAR(metrics.at("inertia"), 1 / 2500.25, 1e-7);
  EXPECT_NEAR(metrics.at("nmi"), 1, 1e-12);
  EXPECT_TRUE(rig.said("1 of 3 bands"));
  EXPECT_TRUE(rig.said("1 of 5 pixels"));
}

TEST(KMeansReference, CatchesAWrongLabelCentreOrInertia) {
  const Points points = points_of(blobs(300, 4, 3), "none");
  Lloyd lloyd{cpu(1), points, seed_centres(points, 3, 1), {3, 5, 0, false}};
  lloyd.reset();
  lloyd.run(*open_launches(Standard::grid, cpu(1), kmeans_tasks()), 0, 5);
  const auto problem_after = [&](auto spoil) {
    Clustering clustering = lloyd.clustering(0);
    spoil(clustering);
    return verify(points, clustering).problem;
  };
  EXPECT_EQ(problem_after([](Clustering&) {}), "");
  EXPECT_NE(problem_after([](Clustering& c) { c.labels[5] = (c.labels[5] + 1) % 3; }), "");
  EXPECT_NE(problem_after([](Clustering& c) { c.centres[1] += 1; }), "");
  EXPECT_NE(problem_after([](Clustering& c) { c.history.back() *= 0.99; }), "");
}

TEST(Agreement, MatchesForTheLargestOverlapAndMergesNoClusters) {
  // Greedy would give cluster 0 class 10, for 5 in all; the best is 4 + 4.
  Agreement agreement{3};
  for (const auto& [cluster, id, count] :
       {std::tuple{0, 10, 5}, {0, 1, 4}, {1, 10, 4}, {2, 10, 1}, {2, 0, 99}}) {
    for (int i = 0; i < count; ++i) {
      agreement.add(static_cast<std::size_t>(cluster), static_cast<std::uint16_t>(id));
    }
  }
  EXPECT_EQ(agreement.match(), (std::vector<std::uint16_t>{1, 10, 2}));
}

TEST(Agreement, NmiIsMutualInformationOverTheMeanEntropy) {
  // Classes 1 1 2 2 against clusters 0 0 1 2: ln 2 over the mean of ln 2 and 1.5 ln 2.
  Agreement agreement{3};
  agreement.add(0, 1);
  agreement.add(0, 1);
  agreement.add(1, 2);
  agreement.add(2, 2);
  EXPECT_NEAR(agreement.nmi(), 0.8, 1e-12);
}

}  // namespace
}  // namespace cagtp::test
