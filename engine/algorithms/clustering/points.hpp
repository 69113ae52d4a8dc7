#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/datasets/samples.hpp"
#include "engine/harness/interrupt.hpp"
#include "engine/harness/parameters.hpp"

namespace cagtp::clustering {

/// Samples whose rows are padded as the tasks need them.
using Points = learning::Samples;

/// Where a rank's points stand among those of all ranks.
struct Share {
  Ranks ranks = {};
  std::size_t first = 0;
  std::size_t total = 0;
  std::size_t points_a_task = 0;  // 0 for what suits the device
};

/// A table's rows or a scene's usable pixels, scaled as the parameter `scale` asks. Throws
/// InputError if nothing usable is left.
Points points_of(const Dataset& dataset, const Parameters& parameters);
Points points_of(const data::Scene& scene, const std::string& scale);

/// Greedy k-means++: each centre is the best of several points drawn by squared distance.
/// Returns k rows. Large inputs are sampled.
std::vector<float> seed_centres(const Points& points, int k, std::uint64_t seed);

/// The points, of so many, that `seed_centres` draws from. Given those alone, it draws the same.
std::vector<std::uint32_t> seeding_sample(std::size_t count, std::uint64_t seed);

std::uint64_t seed_of_start(const Parameters& parameters, std::size_t start);

/// The first centres of each start, one after another, for the parameters `starts` and `seed`.
std::vector<float> seed_starts(const Points& points, int k, const Parameters& parameters,
                               const Interrupt& interrupt);

/// Moves each centre that has no point to the point that is farthest from its own. False if none
/// moved: no cluster is empty, or each of the others holds copies of one point.
bool fill_empty_clusters(const Points& points, const std::vector<std::uint8_t>& labels,
                         std::vector<float>& centres, const Ranks& ranks = {});

}  // namespace cagtp::clustering
