#include "engine/algorithms/clustering/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

namespace cagtp::clustering {
namespace {

/// Relative; well above the rounding of FP32 sums, and far below any wrong label or lost point.
constexpr double tolerance = 2e-5;

template <class T>
double squared_distance(const float* point, const T* centre, std::size_t stride) {
  std::array<double, 4> sums{};
  for (std::size_t at = 0; at < stride; at += sums.size()) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const double difference = double{point[at + i]} - centre[at + i];
      sums[i] += difference * difference;
    }
  }
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace

double exact_squared_distance(const float* point, const float* other, std::size_t stride) {
  return squared_distance(point, other, stride);
}

Verdict verify(const Points& points, const Clustering& clustering, const Share& share) {
  const Ranks& ranks = share.ranks;
  const std::size_t stride = points.stride;
  const std::size_t k = clustering.centres.size() / stride;
  const std::vector<double> previous(clustering.previous.begin(), clustering.previous.end());
  std::vector<double> means(k * stride);
  std::vector<double> magnitudes(k * stride);
  std::vector<double> counts(k);
  std::vector<double> distances(k);
  double assigned_inertia = 0;
  std::string misplaced;
  for (std::size_t p = 0; p < points.count; ++p) {
    for (std::size_t c = 0; c < k; ++c) {
      distances[c] = squared_distance(points.row(p), &previous[c * stride], stride);
    }
    const std::size_t label = clustering.labels[p];
    const auto nearest = std::ranges::min_element(distances);
    if (label >= k || !(distances[label] <= *nearest * (1 + tolerance) + 1e-37)) {
      misplaced = fmt::format("Point {} is in cluster {}, but centre {} is nearer.",
                              share.first + p, label, nearest - distances.begin());
      break;
    }
    assigned_inertia += distances[label];
    ++counts[label];
    for (std::size_t i = 0; i < stride; ++i) {
      means[label * stride + i] += points.row(p)[i];
      magnitudes[label * stride + i] += std::abs(points.row(p)[i]);
    }
  }
  Verdict verdict{.problem = ranks.first_text(misplaced)};
  if (!verdict.problem.empty()) {
    return verdict;
  }
  ranks.reduce(means);
  ranks.reduce(magnitudes);
  ranks.reduce(counts);
  assigned_inertia = ranks.reduced(assigned_inertia);

  for (std::size_t at = 0; at < means.size(); ++at) {
    const double count = counts[at / stride];
    means[at] = count > 0 ? means[at] / count : previous[at];
    // An FP32 sum of n equal values can be off by n roundings, all in one direction.
    const double allowed = 10 * tolerance * magnitudes[at] / std::max(count, 1.0) + 1e-37;
    if (!(std::abs(clustering.centres[at] - means[at]) <= allowed)) {
      return {.problem =
                  fmt::format("Centre {} has {} in feature {}, but its points' mean is {}.",
                              at / stride, clustering.centres[at], at % stride + 1, means[at])};
    }
  }
  for (std::size_t p = 0; p < points.count; ++p) {
    verdict.inertia +=
        squared_distance(points.row(p), &means[clustering.labels[p] * stride], stride);
  }
  verdict.inertia = ranks.reduced(verdict.inertia);
  verdict.clusters = static_cast<int>(k) - static_cast<int>(std::ranges::count(counts, 0));

  // A centre that is off by its rounding adds this much, which shows where clusters are exact.
  double rounding = 1e-30;
  for (std::size_t at = 0; at < means.size(); ++at) {
    rounding += std::pow(10 * tolerance * magnitudes[at], 2) / std::max(counts[at / stride], 1.0);
  }
  const auto& history = clustering.history;
  const auto rise = std::ranges::adjacent_find(history, [&](double before, double after) {
    return after > before * (1 + tolerance) + rounding;
  });
  if (history.empty() ||
      !(std::abs(history.back() - assigned_inertia) <= tolerance * assigned_inertia + 1e-30)) {
    verdict.problem = fmt::format("The tasks' inertia is {}, but the labels' is {}.",
                                  history.empty() ? 0 : history.back(), assigned_inertia);
  } else if (rise != history.end()) {
    verdict.problem = fmt::format("The inertia rose in iteration {}.", rise - history.begin() + 2);
  }
  return verdict;
}

}  // namespace cagtp::clustering
