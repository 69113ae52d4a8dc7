#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/data/class_layers.hpp"

/// What a paper says of maps, beside their accuracy.
namespace cagtp::learning {

/// Each pixel takes the commonest class of the `side` × `side` around it. In a tie it keeps its own
/// if that is among them, and else takes the lowest. Pixels of no class neither vote nor change.
std::vector<std::uint16_t> majority_filtered(std::span<const std::uint16_t> classes,
                                             std::size_t columns, std::size_t side);

struct Area {
  std::uint64_t pixels = 0;
  double square_metres = 0;  // 0 if the pixels' size is unknown
};

/// Of each class in a map of the scene.
std::map<std::uint16_t, Area> areas_of(std::span<const std::uint16_t> classes,
                                       const data::Scene& scene);

struct MeanAndDeviation {
  double mean = 0;
  double deviation = 0;  // the sample's, with n − 1
};

/// Of at least two values.
MeanAndDeviation spread_of(std::span<const double> values);

/// McNemar's test of whether two maps are right equally often.
struct PairedTest {
  std::uint64_t pixels = 0;  // that both are scored on
  std::uint64_t both = 0;    // of those, the ones that are right in both maps
  std::uint64_t only_first = 0;
  std::uint64_t only_second = 0;

  /// With the correction for continuity.
  [[nodiscard]] double chi_squared() const;
  /// Exact and two-sided, from the binomial distribution.
  [[nodiscard]] double p_value() const;
};

/// A map that says which pixels tested it, and the labels that it was made with.
struct ScoredMap {
  const data::ClassLayers& map;
  const data::GroundTruth& labels;
};

/// On the pixels that tested both maps and had the same label for both.
PairedTest paired_test(const ScoredMap& first, const ScoredMap& second);

}  // namespace cagtp::learning
