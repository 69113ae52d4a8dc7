#pragma once

#include <span>

#include "engine/algorithms/learning/scores.hpp"
#include "engine/datasets/split.hpp"

namespace cagtp::experiments::classification {

/// How much of a split's test pixels follows from where they lie.
struct Baseline {
  learning::Scores nearest;  // of copying the nearest training pixel's label
  double overlap = 0;        // the share that has a training pixel in its window
};

/// Over the test pixels that have a class in `mapped`. Distance is Euclidean; among equally near
/// training pixels the leftmost counts, and then the uppermost. The cost is linear in the pixels.
Baseline baseline_of(const learning::Split& split, const data::GroundTruth& truth,
                     std::span<const learning::ClassId> mapped, int window);

}  // namespace cagtp::experiments::classification
