#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/experiments/spectral/reference.hpp"
#include "engine/experiments/spectral/tasks.hpp"
#include "engine/launches/launches.hpp"
#include "tests/experiments/clustering/fixture.hpp"

namespace cagtp::test {
namespace {

using namespace clustering;
using namespace clustering;
using kernels::neighbours::neighbour;
using kernels::neighbours::point_of;
using kernels::neighbours::squared_distance_of;

constexpr std::array selections{Selection::fused, Selection::cpu};

Points rows_of(const Dataset& dataset) { return learning::samples_of(dataset, 8); }

Lists nearest(const Device& on, const Points& points, std::size_t length, Selection selection,
              std::uint32_t mergers = 0) {
  Search search{on, points, length, selection, mergers};
  const auto grid = open_launches(Standard::grid, on, spectral_tasks());
  HostWork host;
  search.reset(*grid);
  while (search.advance(*grid, host)) {
  }
  return search.lists();
}

/// Each of `count` points chooses those that lie these many places on, in rings of `ring`.
Lists rings(std::uint32_t count, std::uint32_t ring, const std::vector<std::uint32_t>& hops) {
  Lists lists{hops.size()};
  for (std::uint32_t p = 0; p < count; ++p) {
    for (const std::uint32_t hop : hops) {
      lists.all.push_back(neighbour(1, p / ring * ring + (p + hop) % ring));
    }
  }
  return lists;
}

/// From random vectors alone, so that the solver is told nothing about the pieces.
Spectrum smallest(const Device& on, const Lists& lists, std::size_t wanted) {
  const Laplacian graph = laplacian_of(lists);
  Eigensolver solver{on, lists.count(), graph.weights.size(), wanted};
  const auto grid = open_launches(Standard::grid, on, spectral_tasks());
  HostWork host;
  solver.load(graph, 0, 1);
  do {
    solver.pass(*grid, host);
  } while (!solver.converged() && solver.residuals().size() < 40);
  Spectrum spectrum = solver.finish(*grid);
  EXPECT_EQ(check_spectrum(lists, spectrum, graph.pieces), "");
  return spectrum;
}

using Neighbours = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(On, Neighbours, both_devices, named_by_device);

TEST_P(Neighbours, AreThoseOfAFullSearchAtAwkwardSizes) {
  struct Size {
    std::size_t rows, columns, length;
  };
  // All others; past a task's rows, a tile, a slice and a shared list; many waves of tiles.
  for (const auto [rows, columns, length] :
       {Size{2, 1, 1}, {17, 3, 16}, {161, 65, 10}, {513, 270, 17}, {700, 20, 300}, {4000, 2, 5}}) {
    const Points points = rows_of(blobs_of(rows, columns, 3));
    for (const Selection selection : selections) {
      SCOPED_TRACE(testing::Message() << rows << " × " << columns << ", " << length);
      EXPECT_EQ(check_neighbours(points, nearest(device(GetParam()), points, length, selection)),
                "");
    }
  }
}

TEST_P(Neighbours, AreTheSameWhenThreadsShareTheMerge) {
  const Points points = rows_of(blobs_of(2100, 5, 3));
  const Device on = device(GetParam());
  const Lists shared = nearest(on, points, 7, Selection::cpu, 3);
  EXPECT_EQ(check_neighbours(points, shared), "");
  EXPECT_EQ(shared, nearest(on, points, 7, Selection::cpu, 1));
}

TEST_P(Neighbours, AreExactWhereTheSketchIsUseless) {
  std::mt19937 random{3};
  std::normal_distribution<double> noise;
  const std::vector<std::function<double(std::size_t, std::size_t)>> values{
      // Tight groups far from their centre; an outlier that the sample misses; every magnitude.
      [&](std::size_t row, std::size_t) {
        return (row % 2 == 0 ? 1e4 : -1e4) + noise(random) / 99;
      },
      [&](std::size_t row, std::size_t) { return noise(random) * (row % 97 == 1 ? 1e13 : 1e-6); },
      [&](std::size_t row, std::size_t) { return noise(random) * std::pow(0.5, row % 50); }};
  for (const auto& value : values) {
    const Points points = rows_of(table_of(600, 24, value));
    for (const Selection selection : selections) {
      EXPECT_EQ(check_neighbours(points, nearest(device(GetParam()), points, 4, selection)), "");
    }
  }
}

TEST_P(Neighbours, ThatAreCloseKeepTheirDistance) {
  const std::array values{0.7125930, 900.0, 0.7123166, -900.0};
  const Points points = rows_of(table_of(4, 1, [&](auto row, auto) { return values.at(row); }));
  for (const Selection selection : selections) {
    const Neighbour found = nearest(device(GetParam()), points, 1, selection).all.front();
    EXPECT_EQ(point_of(found), 2);
    EXPECT_NEAR(std::sqrt(squared_distance_of(found)), 0.0002764, 5e-8);
  }
}

TEST_P(Neighbours, ThatTieAreTheEarlierPoints) {
  const Points points = rows_of(table_of(700, 2, [](auto row, auto) { return row % 2; }));
  for (const Selection selection : selections) {
    const Lists lists = nearest(device(GetParam()), points, 2, selection);
    EXPECT_EQ(lists.of(699)[0], neighbour(0, 1));
    EXPECT_EQ(lists.of(699)[1], neighbour(0, 3));
    EXPECT_EQ(lists.of(0)[0], neighbour(0, 2));
  }
}

using Eigenvalues = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(On, Eigenvalues, both_devices, named_by_device);

TEST_P(Eigenvalues, OfATwentyCycleComeInPairs) {
  const std::array expected{0.0, 0.0489435, 0.0489435, 0.190983, 0.190983};
  const Spectrum spectrum = smallest(device(GetParam()), rings(20, 20, {1, 19}), 5);
  for (std::size_t j = 0; j < expected.size(); ++j) {
    EXPECT_NEAR(spectrum.values[j], expected.at(j), 5e-8);
  }
}

TEST_P(Eigenvalues, OfFivePiecesHoldFiveZeros) {
  const Lists lists = rings(3000, 600, {1});
  EXPECT_EQ(laplacian_of(lists).pieces, 5);
  // The next eigenvalue is there ten times, which reaches past the block.
  const Spectrum spectrum = smallest(device(GetParam()), lists, 6);
  for (std::size_t j = 0; j < 5; ++j) {
    EXPECT_NEAR(spectrum.values[j], 0, 1e-12);
  }
  EXPECT_NEAR(spectrum.values[5], 1 - std::cos(2 * std::numbers::pi / 600), 1e-12);
}

TEST_P(Eigenvalues, AreAllFoundOfATinyOrCompleteGraph) {
  EXPECT_NEAR(smallest(device(GetParam()), rings(2, 2, {1}), 2).values[1], 2, 1e-9);
  std::vector<std::uint32_t> hops(39);
  std::iota(hops.begin(), hops.end(), 1);
  EXPECT_NEAR(smallest(device(GetParam()), rings(40, 40, hops), 3).values[2], 40.0 / 39, 1e-9);
}

TEST(Laplacian, HalvesAnEdgeThatOnlyOneEndChose) {
  // 0 and 1 choose each other, and 2 chooses 1: the degrees are 1, 1.5 and 0.5.
  const Laplacian graph = laplacian_of({1, {neighbour(1, 1), neighbour(1, 0), neighbour(4, 1)}});
  EXPECT_EQ(graph.row_starts, (std::vector<std::uint32_t>{0, 1, 3, 4}));
  EXPECT_EQ(graph.column_of, (std::vector<std::uint32_t>{1, 0, 2, 1}));
  EXPECT_NEAR(graph.weights[0], 1 / std::sqrt(1.5), 1e-15);
  EXPECT_NEAR(graph.weights[3], 0.5 / std::sqrt(0.75), 1e-15);
}

TEST(SpectralReference, CatchesAWrongNeighbourOrEigenvector) {
  const Points points = rows_of(table_of(4, 1, [](auto row, auto) { return row * row; }));
  Lists lists = nearest(cpu(1), points, 1, Selection::fused);
  EXPECT_EQ(check_neighbours(points, lists), "");
  for (const Neighbour wrong : {neighbour(4, 2), neighbour(2, 1), neighbour(0, 0)}) {
    lists.all[0] = wrong;
    EXPECT_NE(check_neighbours(points, lists), "");
  }
  const Lists ring = rings(30, 30, {1});
  Spectrum spectrum = smallest(cpu(1), ring, 3);
  EXPECT_NE(check_spectrum(ring, spectrum, 2), "");
  spectrum.vectors[7] += 1e-3;
  EXPECT_NE(check_spectrum(ring, spectrum, 1), "");
}

}  // namespace
}  // namespace cagtp::test
