#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/datasets/samples.hpp"

namespace cagtp::learning {

/// What a pixel or a row is used for, with the values of a mask file.
enum Use : std::uint8_t { unused = 0, training = 1, testing = 2 };

/// A Use for each pixel or row. One without a label is always unused.
struct Split {
  std::vector<std::uint8_t> uses;
  std::string description;  // "10% of each class, at random"
  std::size_t guard = 0;    // test pixels are more rows or columns than this from training pixels
  std::vector<std::string> remarks = {};  // for the user

  /// The samples whose origins have that use.
  [[nodiscard]] std::vector<std::uint32_t> rows(const Samples& samples, Use use) const;
};

/// That share of each class trains, rounded, but at least one and, given two, never all. The same
/// seed gives the same split on every machine.
Split random_split(std::span<const ClassId> classes, double share, std::uint64_t seed);

/// A checkerboard of squares, shifted by the seed. Test pixels within `guard` rows and columns of a
/// training pixel are unused.
Split block_split(const data::GroundTruth& truth, std::size_t block, std::size_t guard,
                  std::uint64_t seed);

/// Throws InputError if the scene has none.
const data::GroundTruth& truth_of(const Dataset& dataset);

/// As the dataset's mask says, which it must have.
Split mask_split(const Dataset& dataset);

/// Every fifth labelled pixel is a test pixel.
Split every_fifth_split(std::span<const ClassId> classes);

/// All labelled pixels train.
Split no_split(std::span<const ClassId> classes);

/// For each pixel, 1 if a training pixel lies within `radius` rows and columns of it.
std::vector<std::uint8_t> near_training(std::span<const std::uint8_t> uses, std::size_t columns,
                                        std::size_t radius);

/// Of the pixels that do not train, those that are `eligible` and more than `guard` rows or columns
/// from all that do become test pixels, and the rest unused.
void test_beyond(std::vector<std::uint8_t>& uses, std::size_t columns, std::size_t guard,
                 const auto& eligible) {
  const std::vector<std::uint8_t> near = near_training(uses, columns, guard);
  for (std::size_t p = 0; p < uses.size(); ++p) {
    if (uses[p] != training) {
      uses[p] = near[p] == 0 && eligible(p) ? testing : unused;
    }
  }
}

/// The widest guard band, up to `most`, that the test pixels keep.
std::size_t guard_kept(std::span<const std::uint8_t> uses, std::size_t columns, std::size_t most);

/// Where training and test pixels lie.
trace::Image split_image(const Split& split, const data::Scene& scene);

}  // namespace cagtp::learning
