#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "engine/algorithms/clustering/points.hpp"
#include "engine/base/in_parallel.hpp"
#include "kernels/learn/distance.hpp"

namespace cagtp::clustering {
namespace {

constexpr std::size_t largest_sample = 32'768;

/// One point from each of n equal stretches, which is all of them unless there are very many.
std::vector<std::uint32_t> draw_sample(std::size_t count, std::mt19937_64& random) {
  const std::size_t n = std::min(count, largest_sample);
  std::vector<std::uint32_t> sample(n);
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t first = i * count / n;
    sample[i] = static_cast<std::uint32_t>(first + random() % ((i + 1) * count / n - first));
  }
  return sample;
}

}  // namespace

std::vector<std::uint32_t> seeding_sample(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random{seed};
  return draw_sample(count, random);
}

std::uint64_t seed_of_start(const Parameters& parameters, std::size_t start) {
  return (static_cast<std::uint64_t>(parameters.integer("seed")) << 16U) + start;
}

std::vector<float> seed_centres(const Points& points, int k, std::uint64_t seed) {
  std::mt19937_64 random{seed};
  const auto uniform = [&] { return std::ldexp(static_cast<double>(random() >> 11U), -53); };

  const std::vector<std::uint32_t> sample = draw_sample(points.count, random);
  const std::size_t n = sample.size();

  const auto trials = static_cast<std::size_t>(2 + std::log(k));
  std::vector<float> centres;
  std::vector<float> nearest(n, INFINITY);
  std::vector<double> cumulative(n);
  std::iota(cumulative.begin(), cumulative.end(), 1.0);
  std::vector<float> candidates(trials * points.stride);
  std::vector<float> distances(n * trials);
  for (int c = 0; c < k; ++c) {
    const std::size_t drawn = c == 0 ? 1 : trials;
    for (std::size_t t = 0; t < drawn; ++t) {
      const auto chosen =
          std::upper_bound(cumulative.begin(), cumulative.end() - 1, uniform() * cumulative.back());
      std::copy_n(points.row(sample[static_cast<std::size_t>(chosen - cumulative.begin())]),
                  points.stride, &candidates[t * points.stride]);
    }
    std::vector<double> potentials(drawn);
    for (std::size_t i = 0; i < n; ++i) {
      float* own = &distances[i * trials];
      kernels::squared_distances(points.row(sample[i]), candidates.data(), drawn, points.stride,
                                 own);
      for (std::size_t t = 0; t < drawn; ++t) {
        potentials[t] += std::min(own[t], nearest[i]);
      }
    }
    const auto best =
        static_cast<std::size_t>(std::ranges::min_element(potentials) - potentials.begin());
    std::copy_n(&candidates[best * points.stride], points.stride, std::back_inserter(centres));
    double total = 0;
    for (std::size_t i = 0; i < n; ++i) {
      nearest[i] = std::min(nearest[i], distances[i * trials + best]);
      cumulative[i] = total += nearest[i];
    }
  }
  return centres;
}

std::vector<float> seed_starts(const Points& points, int k, const Parameters& parameters,
                               const Interrupt& interrupt) {
  const auto starts = static_cast<std::size_t>(parameters.integer("starts"));
  const std::size_t size = static_cast<std::size_t>(k) * points.stride;
  std::vector<float> seeds(starts * size);
  in_parallel(cpu().sms(), starts, [&](std::size_t start) {
    if (!interrupt.raised()) {
      std::ranges::copy(seed_centres(points, k, seed_of_start(parameters, start)),
                        &seeds[start * size]);
    }
  });
  interrupt.check();
  return seeds;
}

bool fill_empty_clusters(const Points& points, const std::vector<std::uint8_t>& labels,
                         std::vector<float>& centres, const Ranks& ranks) {
  const std::size_t stride = points.stride;
  const std::size_t k = centres.size() / stride;
  std::vector<double> lows(k * stride, HUGE_VAL);
  std::vector<double> highs(k * stride, -HUGE_VAL);
  for (std::size_t p = 0; p < points.count; ++p) {
    for (std::size_t i = 0, at = labels[p] * stride; i < stride; ++i, ++at) {
      lows[at] = std::min<double>(lows[at], points.row(p)[i]);
      highs[at] = std::max<double>(highs[at], points.row(p)[i]);
    }
  }
  ranks.reduce(lows, Ranks::Join::least);
  ranks.reduce(highs, Ranks::Join::most);
  std::vector<bool> varied(k);
  for (std::size_t at = 0; at < lows.size(); ++at) {
    varied[at / stride] = varied[at / stride] || lows[at] < highs[at];
  }
  // Equal points lie off their mean by its rounding alone, and must not be chased for that.
  std::vector<float> distances(points.count);
  for (std::size_t p = 0; p < points.count; ++p) {
    if (varied[labels[p]]) {
      kernels::squared_distances(points.row(p), &centres[labels[p] * stride], 1, stride,
                                 &distances[p]);
    }
  }
  bool moved = false;
  for (std::size_t c = 0; c < k; ++c) {
    if (lows[c * stride] <= highs[c * stride]) {
      continue;
    }
    const auto own = std::ranges::max_element(distances);
    const std::vector<float> offers = ranks.all_gather(own != distances.end() ? *own : 0);
    const auto farthest = std::ranges::max_element(offers);
    if (*farthest == 0) {
      break;
    }
    std::span<const float> point;
    if (farthest == offers.begin() + static_cast<std::ptrdiff_t>(ranks.rank())) {
      point = {points.row(static_cast<std::size_t>(own - distances.begin())), stride};
    }
    std::ranges::copy(ranks.exchange(std::vector(ranks.size(), point)), &centres[c * stride]);
    moved = true;
    for (std::size_t p = 0; p < points.count; ++p) {
      float distance = 0;
      kernels::squared_distances(points.row(p), &centres[c * stride], 1, stride, &distance);
      distances[p] = std::min(distances[p], distance);
    }
  }
  return moved;
}

}  // namespace cagtp::clustering
