#include "engine/datasets/split.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/datasets/scene_preview.hpp"

namespace cagtp::learning {
namespace {

/// Gives each labelled pixel, in order, the use that `choose(pixel)` returns.
std::vector<std::uint8_t> uses_by(std::span<const ClassId> classes, auto choose) {
  std::vector<std::uint8_t> uses(classes.size());
  for (std::size_t p = 0; p < classes.size(); ++p) {
    if (classes[p] != 0) {
      uses[p] = choose(p);
    }
  }
  return uses;
}

}  // namespace

std::vector<std::uint32_t> Split::rows(const Samples& samples, Use use) const {
  std::vector<std::uint32_t> found;
  for (std::uint32_t s = 0; s < samples.count; ++s) {
    if (uses[samples.origins[s]] == use) {
      found.push_back(s);
    }
  }
  return found;
}

Split random_split(std::span<const ClassId> classes, double share, std::uint64_t seed) {
  std::vector<std::uint64_t> left(UINT16_MAX + 1);
  for (const ClassId id : classes) {
    ++left[id];
  }
  std::vector<std::uint64_t> wanted(left.size());
  std::ranges::transform(left, wanted.begin(), [&](std::uint64_t size) {
    const auto part = static_cast<std::uint64_t>(std::llround(share * static_cast<double>(size)));
    return std::max<std::uint64_t>(1, share < 1 && part == size ? size - 1 : part);
  });
  // The standard fixes this generator's output, but not that of its distributions.
  std::mt19937_64 random{seed};
  const auto choose = [&](std::size_t p) {
    const bool taken = random() % left[classes[p]]-- < wanted[classes[p]];
    wanted[classes[p]] -= taken ? 1 : 0;
    return taken ? training : testing;
  };
  return {uses_by(classes, choose), fmt::format("{:g}% of each class, at random", 100 * share)};
}

Split block_split(const data::GroundTruth& truth, std::size_t block, std::size_t guard,
                  std::uint64_t seed) {
  std::mt19937_64 random{seed};
  const std::size_t down = seed == 0 ? 0 : random() % (2 * block);
  const std::size_t across = seed == 0 ? 0 : random() % block;
  auto uses = uses_by(truth.classes, [&](std::size_t p) {
    const std::size_t square =
        (p / truth.columns + down) / block + (p % truth.columns + across) / block;
    return square % 2 == 0 ? training : testing;
  });
  test_beyond(uses, truth.columns, guard, [&](std::size_t p) { return uses[p] == testing; });
  return {std::move(uses),
          fmt::format("a checkerboard of {} pixels with a guard band of {}", block, guard), guard};
}

const data::GroundTruth& truth_of(const Dataset& dataset) {
  if (!dataset.truth) {
    throw InputError{
        fmt::format("{} has no ground truth to train on. Give a file of labels (--labels), or draw "
                    "some in the window.",
                    dataset.scene.name)};
  }
  return *dataset.truth;
}

Split mask_split(const Dataset& dataset) {
  return {uses_by(truth_of(dataset).classes, [&](std::size_t p) { return dataset.split[p]; }),
          "the mask"};
}

Split every_fifth_split(std::span<const ClassId> classes) {
  std::size_t seen = 0;
  return {uses_by(classes, [&](std::size_t) { return ++seen % 5 == 0 ? testing : training; }),
          "every fifth labelled pixel held out"};
}

Split no_split(std::span<const ClassId> classes) {
  return {uses_by(classes, [](std::size_t) { return training; }), "all labelled pixels train"};
}

std::vector<std::uint8_t> near_training(std::span<const std::uint8_t> uses, std::size_t columns,
                                        std::size_t radius) {
  const std::size_t rows = uses.size() / columns;
  std::vector<std::uint8_t> near(uses.size());
  // Counts of training pixels slide down each column, and their sum slides along each row.
  std::vector<std::size_t> counts(columns);
  for (std::size_t row = 0; row < rows + radius; ++row) {
    for (std::size_t c = 0; c < columns; ++c) {
      counts[c] += row < rows && uses[row * columns + c] == training ? 1 : 0;
      counts[c] -=
          row > 2 * radius && uses[(row - 2 * radius - 1) * columns + c] == training ? 1 : 0;
    }
    if (row < radius) {
      continue;
    }
    const std::size_t reach = std::min(radius, columns);
    std::size_t sum = 0;
    for (std::size_t c = 0; c < columns + reach; ++c) {
      sum += c < columns ? counts[c] : 0;
      sum -= c > 2 * reach ? counts[c - 2 * reach - 1] : 0;
      if (c >= reach) {
        near[(row - radius) * columns + c - reach] = sum > 0 ? 1 : 0;
      }
    }
  }
  return near;
}

std::size_t guard_kept(std::span<const std::uint8_t> uses, std::size_t columns, std::size_t most) {
  std::size_t kept = 0;
  while (kept < most) {
    const std::size_t tried = (kept + most + 1) / 2;
    if (std::ranges::equal(uses, near_training(uses, columns, tried),
                           [](int use, int near) { return use != testing || near == 0; })) {
      kept = tried;
    } else {
      most = tried - 1;
    }
  }
  return kept;
}

trace::Image split_image(const Split& split, const data::Scene& scene) {
  trace::Image image = picture_of(split.uses, scene);
  image.role = trace::Image::Role::split;
  image.caption = "Split: " + split.description;
  image.classes = {{training, "Training"}, {testing, "Test"}};
  return image;
}

}  // namespace cagtp::learning
