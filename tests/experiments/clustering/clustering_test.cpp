#include <cmath>
#include <numbers>

#include <nlohmann/json.hpp>

#include "engine/algorithms/clustering/starts.hpp"
#include "engine/experiments/registry.hpp"
#include "engine/launches/launches.hpp"
#include "tests/experiments/clustering/fixture.hpp"

namespace cagtp::test {
namespace {

using namespace clustering;

/// Rows lie in turn on two circles about the origin.
Dataset circles(std::size_t rows) {
  const auto value = [&](std::size_t row, std::size_t column) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(row) / static_cast<double>(rows);
    return (row % 2 == 0 ? 1 : 3) * (column == 0 ? std::cos(angle) : std::sin(angle));
  };
  return table_of(rows, 2, value, {"inner", "=outer"});
}

using Experiments = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(On, Experiments, both_devices, named_by_device);

TEST_P(Experiments, AgreesWithScikitLearnOnPublicTables) {
  const auto folder = shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  const auto expected = nlohmann::json::parse(read_bytes(*folder / "expected.json"))["points"];
  for (const auto& item : expected.items()) {
    SCOPED_TRACE(item.key());
    const auto& theirs = item.value();
    Datasets datasets;
    const Dataset dataset =
        *datasets.open({.input = *folder / item.key(), .label = "last", .takes_table = true});
    const auto ours = [&](const char* experiment, const Values& given) {
      return Rig{experiment, GetParam(), given, dataset}.run();
    };
    const Metrics means = ours("kmeans", {});
    EXPECT_EQ(means.at("clusters"), theirs["k"]);
    EXPECT_NEAR(means.at("inertia") / theirs["kmeans"]["inertia"].get<double>(), 1, 0.001);
    EXPECT_NEAR(means.at("nmi"), theirs["kmeans"]["nmi"], 0.02);
    EXPECT_NEAR(ours("spectral", {}).at("nmi"), theirs["spectral"]["nmi"], 0.02);
    EXPECT_NEAR(ours("spectral", {{"itself", "excluded"}}).at("nmi"),
                theirs["spectral"]["self_excluded"]["nmi"], 0.02);
    if (theirs.contains("spectral_t4")) {
      EXPECT_NEAR(ours("spectral", {{"neighbours", "4"}}).at("nmi"), theirs["spectral_t4"]["nmi"],
                  0.02);
    }
  }
}

TEST_P(Experiments, IsTheSameInEveryModeAndFullyTraced) {
  for (const char* selection : {"fused", "cpu"}) {
    Rig rig{"spectral",
            GetParam(),
            {{"k", "4"}, {"starts", "2"}, {"selection", selection}},
            blobs_of(900, 5, 3)};
    const Metrics first = rig.run();
    for (std::uint32_t run = 0; const auto& mode : rig.modes()) {
      SCOPED_TRACE(mode);
      EXPECT_EQ(rig.run(mode), first);
      rig.trial.trace(mode, {++run, 1}, {});
      EXPECT_EQ(rig.traced_tasks(), rig.trial.result(mode).tasks);
    }
    const bool merges = std::ranges::any_of(rig.events.of<trace::Spans>(), [](const auto& own) {
      return std::ranges::count(own.names, "merge a tile") > 0;
    });
    EXPECT_EQ(merges, selection == std::string{"cpu"});
  }
}

TEST_P(Experiments, SpansTwoProcessors) {
  for (const char* selection : {"fused", "cpu"}) {
    const Dataset dataset = blobs_of(2000, 5, 3, {"a", "b", "c"});
    EXPECT_NEAR(Rig("spectral", pair(), {{"selection", selection}}, dataset).run("queue").at("nmi"),
                1, 1e-12);
  }
}

TEST_P(Experiments, SaysThatSeventeenPointsOfWhichNineDifferMakeNineClusters) {
  for (const char* experiment : {"kmeans", "spectral"}) {
    const auto value = [](std::size_t row, std::size_t) {
      return 0.1 * static_cast<double>(row % 9);
    };
    Rig rig{experiment, GetParam(), {{"k", "10"}}, table_of(17, 2, value)};
    EXPECT_EQ(rig.run().at("clusters"), 9);
    EXPECT_TRUE(rig.said("There are 9 clusters"));
  }
}

TEST_P(Experiments, MovesTheCentreOfAnEmptyCluster) {
  const Device on = device(GetParam());
  const Dataset dataset = blobs_of(90, 1, 3, {"a", "b", "c"});
  const Parameters parameters{kmeans_parameters(), {}};
  Events events;
  Interrupt never;
  const cagtp::Setup setup{on,     parameters, &dataset,
                           events, never,      experiments::built_in().find("spectral")};
  const Points points = points_of(dataset, parameters);
  std::vector<float> seeds(3 * points.stride);
  seeds[points.stride] = 1e6F;
  seeds[2 * points.stride] = 2e6F;
  ClusterReport report{setup, points, 3};
  Starts starts{setup, points, 3, seeds, report};
  const auto grid = open_launches(Standard::grid, on, kmeans_tasks());
  for (const Purpose purpose : {Purpose::check, Purpose::step}) {
    starts.reset(*grid, purpose);
    while (starts.advance(*grid)) {
    }
    const Outcome outcome = starts.check();
    EXPECT_EQ(outcome.problem, "");
    EXPECT_EQ(outcome.metrics.at("clusters"), 3);
    EXPECT_NEAR(outcome.metrics.at("nmi"), 1, 1e-12);
  }
}

TEST(Spectral, SeparatesCirclesThatKMeansCuts) {
  EXPECT_NEAR(Rig("spectral", "cpu:2", {}, circles(200)).run().at("nmi"), 1, 1e-12);
  EXPECT_LT(Rig("kmeans", "cpu:2", {}, circles(200)).run().at("nmi"), 0.1);
}

TEST(Spectral, CountsThePointItselfUnlessTold) {
  // On each circle the nearest are one chord away, twice, and then a longer one.
  const auto mean = [](const Values& given) {
    return Rig{"spectral", "cpu:1", given, circles(200)}.run().at("mean_distance");
  };
  const auto chord = [](int places) { return 4 * std::sin(places * std::numbers::pi / 100); };
  EXPECT_NEAR(mean({{"neighbours", "3"}}), chord(1), 1e-6);
  EXPECT_NEAR(mean({{"neighbours", "3"}, {"itself", "excluded"}}), (2 * chord(1) + chord(2)) / 3,
              1e-6);
  EXPECT_TRUE(refuses([&] { mean({{"neighbours", "1"}}); }, {"itself"}));
  EXPECT_TRUE(refuses([&] { mean({{"neighbours", "201"}}); }, {"only 200"}));
}

TEST(Spectral, SaysWhenTheGraphHasMorePiecesThanClusters) {
  Rig rig{"spectral", "cpu:2", {{"k", "3"}}, blobs_of(600, 2, 30)};
  EXPECT_EQ(rig.run().at("pieces"), 30);
  EXPECT_TRUE(rig.said("30 pieces"));
}

TEST(Spectral, ASmallPieceJoinsTheClusterThatIsNearest) {
  // Pieces of 40, 40, 10 and 10 points at 0, 1000, 100 and 900. Even rows lie on the left.
  const auto value = [](std::size_t row, std::size_t) {
    const double centre = row < 80 ? 0 : 100;
    return (row % 2 == 0 ? centre : 1000 - centre) + 0.01 * static_cast<double>(row);
  };
  const Metrics metrics =
      Rig{"spectral", "cpu:2", {{"neighbours", "5"}}, table_of(100, 1, value, {"a", "b"})}.run();
  EXPECT_EQ(metrics.at("pieces"), 4);
  EXPECT_NEAR(metrics.at("nmi"), 1, 1e-12);
}

TEST(Spectral, IsWrongIfTheEigenvectorsHaveNotConverged) {
  Rig rig{"spectral", "cpu:1", {{"k", "4"}, {"passes", "1"}}, circles(200)};
  rig.trial.measure({"grid"}, {1, 1});
  EXPECT_NE(rig.trial.result("grid").problem.find("more passes"), std::string::npos);
}

TEST(Spectral, LeavesOutNoDataAndBadBandsOfAScene) {
  // Bands: the signal, and noise that is marked as bad. Pixel 2 has no data and pixel 7 no label.
  data::Scene scene{.name = "holes", .rows = 1, .columns = 8, .bands = 2};
  scene.values = {0, 900, 1, 0, -9, 0, 2, 500, 50, 900, 51, 0, 52, 500, 53, 0};
  scene.bad_bands = {1};
  scene.no_data = -9;
  const data::GroundTruth truth{1, 8, {14, 14, 14, 14, 3, 3, 3, 0}};
  Rig rig{"spectral",
          "cpu:1",
          {{"k", "2"}, {"neighbours", "3"}, {"pixels", "labelled"}},
          Dataset{scene, truth}};
  rig.run();
  EXPECT_EQ(rig.trial.class_map().classes, (std::vector<std::uint16_t>{14, 14, 0, 14, 3, 3, 3, 0}));
  EXPECT_TRUE(rig.said("1 of 2 bands"));
  EXPECT_TRUE(rig.said("1 of 8 pixels"));
}

TEST(Spectral, StepShowsEachPhaseAndThenColoursThePoints) {
  Rig rig{"spectral", "cpu:2", {{"starts", "1"}}, circles(200)};
  for (std::uint32_t step = 1; step <= 4; ++step) {
    rig.trial.step("queue", {step, step}, {});
  }
  const auto scatters = rig.events.of<trace::Scatter>();
  ASSERT_EQ(scatters.size(), 4);
  EXPECT_TRUE(scatters[1].caption.ends_with("edges in 2 pieces"));
  EXPECT_TRUE(scatters[2].groups.empty());
  EXPECT_TRUE(scatters[3].caption.starts_with("Start 1, iteration 1:"));
  EXPECT_EQ(scatters[3].groups, scatters[3].truth);
  EXPECT_EQ(rig.events.of<trace::HeatMap>().back().values, (std::vector<double>{100, 0, 0, 100}));
}

TEST(Tables, SaveTheirClustersOrNeighboursAsCsv) {
  const TemporaryFolder folder;
  const std::array values{0.0, 10.0, 1.0, 13.0};
  const Dataset dataset =
      table_of(4, 1, [&](auto row, auto) { return values.at(row); }, {"low", "=high"});
  Rig means{"kmeans", "cpu:1", {}, dataset};
  means.run();
  means.trial.save(folder.path() / "a.CSV");
  EXPECT_EQ(read_bytes(folder.path() / "a.CSV"),
            "row,cluster,label\n1,1,low\n2,2,\"'=high\"\n3,1,low\n4,2,\"'=high\"\n");
  Rig near{"spectral", "cpu:1", {{"neighbours", "2"}, {"until", "neighbours"}}, dataset};
  near.run();
  near.trial.save(folder.path() / "b.csv");
  EXPECT_EQ(read_bytes(folder.path() / "b.csv"),
            "point,rank,neighbour,distance\n1,1,3,1\n2,1,4,3\n3,1,1,1\n4,1,2,3\n");
}

TEST(Tables, WarnOfRangesThatDifferUntilTheyAreScaled) {
  // The labels follow the narrow feature.
  const auto value = [](std::size_t row, std::size_t column) {
    return static_cast<double>(column == 0 ? row % 2 : row / 2 * 100);
  };
  const Dataset dataset = table_of(40, 2, value, {"a", "b"});
  Rig plain{"kmeans", "cpu:1", {}, dataset};
  EXPECT_LT(plain.run().at("nmi"), 0.1);
  EXPECT_TRUE(plain.said("differ widely in range"));
  Rig scaled{"kmeans", "cpu:1", {{"scale", "range"}}, dataset};
  EXPECT_NEAR(scaled.run().at("nmi"), 1, 1e-12);
  EXPECT_FALSE(scaled.said("differ widely in range"));
}

TEST(Tables, NeedScalingIfTheirSquaresVanish) {
  const auto value = [](std::size_t row, std::size_t) { return 1e-24 * static_cast<double>(row); };
  EXPECT_TRUE(refuses([&] { Rig("kmeans", "cpu:1", {}, table_of(20, 1, value)); },
                      {"so small", "Set scale"}));
  EXPECT_EQ(
      Rig("kmeans", "cpu:1", {{"scale", "range"}}, table_of(20, 1, value)).run().at("clusters"),
      16);
}

TEST(Tables, KeepDifferencesThatAreSmallBesideTheValues) {
  // Seconds since 1970, which FP32 holds only to 128.
  const auto time = [](std::size_t row, std::size_t) {
    return 1.7e9 + std::array{0.0, 10.0, 1.0, 11.0}.at(row);
  };
  EXPECT_NEAR(Rig("kmeans", "cpu:1", {{"k", "2"}}, table_of(4, 1, time)).run().at("inertia"), 1,
              1e-9);
}

}  // namespace
}  // namespace cagtp::test
