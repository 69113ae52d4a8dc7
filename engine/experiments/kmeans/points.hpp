#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"

namespace cagtp::experiments {

/// A scene's usable pixels as rows of equal length, padded with zeros.
struct Points {
  std::size_t count = 0;
  std::size_t stride = 0;
  std::vector<float> values;
  std::vector<std::uint32_t> pixels;  // where each point came from
  std::vector<std::string> remarks;   // what was left out, for the user

  [[nodiscard]] const float* row(std::size_t point) const { return &values[point * stride]; }
};

/// Leaves out bands with no finite value, and then pixels with any value that is not finite.
/// `scale` is "none", "standard" or "range". Throws InputError if nothing usable is left.
Points points_of(const data::Scene& scene, const std::string& scale);

/// Greedy k-means++: each centre is the best of several points drawn by squared distance.
/// Returns k rows. Large inputs are sampled.
std::vector<float> seed_centres(const Points& points, int k, std::uint64_t seed);

}  // namespace cagtp::experiments
