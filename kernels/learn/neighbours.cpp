#include "kernels/learn/neighbours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "kernels/linalg/dense/vector.hpp"

/// A CPU has no use for the sketch: differences cost it no more than products.
namespace cagtp::kernels::neighbours {
namespace {

using Eight = dense::Vector<float>;

/// A strip is this many points, stored value by value.
constexpr std::uint32_t strip_points = 64;
constexpr std::size_t strip_vectors = strip_points / 8;

struct alignas(64) Line {
  float of_point[strip_points];
};
using Strip = std::vector<Line>;

/// Past the cloud's end, the strip repeats its last point.
void load_strip(const Cloud& cloud, std::uint32_t first, Strip& strip) {
  std::array<const float*, strip_points> points{};
  for (std::uint32_t p = 0; p < strip_points; ++p) {
    points[p] = cloud.row(std::min(first + p, cloud.count - 1));
  }
  for (std::size_t value = 0; value < strip.size(); ++value) {
    for (std::size_t p = 0; p < strip_points; p += 4) {
      const float four[]{points[p][value], points[p + 1][value], points[p + 2][value],
                         points[p + 3][value]};
      std::memcpy(strip[value].of_point + p, four, sizeof four);
    }
  }
}

/// Squared distances to a strip's points. Gives up, with false, once they are all above `limit`.
CAGTP_FOR_EACH_CPU bool distances_within(const float* point, const Line* strip, std::size_t stride,
                                         float limit, float* distances) {
  Eight sums[strip_vectors] = {};
  for (std::size_t value = 0; value < stride;) {
    for (const std::size_t end = std::min(value + 16, stride); value < end; ++value) {
#pragma GCC unroll 8
      for (std::size_t v = 0; v < strip_vectors; ++v) {
        Eight others;
        std::memcpy(&others, strip[value].of_point + 8 * v, sizeof others);
        sums[v] += (point[value] - others) * (point[value] - others);
      }
    }
    Eight lowest = sums[0];
#pragma GCC unroll 8
    for (const Eight& sum : sums) {
      lowest = sum < lowest ? sum : lowest;
    }
    const auto within = __builtin_bit_cast(dense::Vector<std::uint64_t>, lowest <= limit);
    if ((within[0] | within[1] | within[2] | within[3]) == 0) {
      return false;
    }
  }
#pragma GCC unroll 8
  for (std::size_t v = 0; v < strip_vectors; ++v) {
    const Eight sum = sums[v];
    std::memcpy(distances + 8 * v, &sum, sizeof sum);
  }
  return true;
}

}  // namespace

void Nearest::run_on_cpu(Core& core) const {
  const std::uint32_t first_row = core.index() * task_rows;
  const std::uint32_t end_row = std::min(first_row + task_rows, cloud.count);
  const auto list_of = [&](std::size_t row) { return lists + row * length; };
  std::fill(list_of(first_row), list_of(end_row), nobody);
  Strip strip(static_cast<std::size_t>(cloud.stride));
  std::array<float, strip_points> distances{};
  const std::uint32_t strips = (cloud.count + strip_points - 1) / strip_points;
  for (std::uint32_t s = 0; s < strips; ++s) {
    const std::uint32_t first = (first_row / strip_points + s) % strips * strip_points;
    load_strip(cloud, first, strip);
    for (std::uint32_t row = first_row; row < end_row; ++row) {
      const float limit = squared_distance_of(list_of(row)[length - 1]);
      if (!distances_within(cloud.row(row), strip.data(), cloud.stride, limit, distances.data())) {
        continue;
      }
      for (std::uint32_t p = 0; p < std::min(strip_points, cloud.count - first); ++p) {
        if (distances[p] <= limit && first + p != row) {
          offer(list_of(row), length, neighbour(distances[p], first + p));
        }
      }
    }
  }
}

void Tile::run_on_cpu(Core& core) const {
  const Corner at = corner(core.index());
  Strip strip(static_cast<std::size_t>(cloud.stride));
  std::array<float, strip_points> distances{};
  for (std::uint32_t c = 0; c < columns && at.column + c < cloud.count; c += strip_points) {
    load_strip(cloud, at.column + c, strip);
    for (std::uint32_t r = 0; r < task_rows && at.row + r < cloud.count; ++r) {
      distances_within(cloud.row(at.row + r), strip.data(), cloud.stride, INFINITY,
                       distances.data());
      // The merge adds the same squares in another order.
      for (std::uint32_t i = 0; i < strip_points; ++i) {
        bounds[core.index() * values + place(r, c + i)] = distances.at(i) * (1 / distance_margin);
      }
    }
  }
}

}  // namespace cagtp::kernels::neighbours
