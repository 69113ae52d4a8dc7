#pragma once

#include "engine/datasets/split.hpp"

namespace cagtp::learning {

/// Trains and tests on separate ground: every test pixel is more than `guard` rows or columns from
/// every training pixel. The labelled area is cut into stripes that train and test in turn, which
/// give way where a class would be missing on one side. Every class trains, and the remarks name
/// those that cannot be tested as well. If none can, all labelled pixels train. A seed other than 0
/// shifts the stripes.
Split separate_split(const data::GroundTruth& truth, std::size_t guard, std::uint64_t seed);

/// The ground truth without the pixels that lack a value. Bands that are bad, `unwanted` or empty
/// do not count.
data::GroundTruth labels_with_values(const Dataset& dataset, std::span<const std::size_t> unwanted);

}  // namespace cagtp::learning
