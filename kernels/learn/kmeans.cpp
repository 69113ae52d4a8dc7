#include "kernels/learn/kmeans.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <utility>

#include "kernels/learn/distance.hpp"

namespace cagtp::kernels::kmeans {

void Assign::run_on_cpu(Core& core) const {
  const auto width = static_cast<std::size_t>(stride);
  const auto k = static_cast<std::size_t>(clusters);
  const Bound bound{stride, farthest_move(0, 1)};
  std::array<bool, max_clusters> changed{};
  changed.fill(bound.starts_afresh());
  std::array<float, max_clusters> distances{};
  Tally tally{};
  const std::uint32_t begin = core.index() * points_a_task;
  const std::uint32_t end = std::min(begin + points_a_task, point_count);
  for (std::uint32_t p = begin; p < end; ++p) {
    const float* point = points + p * width;
    if (!bound.starts_afresh()) {
      float own = 0;
      squared_distances(point, centres + labels[p] * width, 1, width, &own);
      bounds[p] = bound.shrunk(bounds[p]);
      if (bound.settles(bounds[p], own)) {
        tally.inertia += own;
        continue;
      }
    }
    squared_distances(point, centres, k, width, distances.data());
    const std::span all{distances.data(), k};
    const auto nearest = static_cast<std::uint8_t>(std::ranges::min_element(all) - all.begin());
    tally.inertia += std::exchange(all[nearest], INFINITY);
    bounds[p] = bound.from(std::ranges::min(all));
    if (labels[p] != nearest) {
      changed[labels[p]] = changed[nearest] = true;
      labels[p] = nearest;
      ++tally.changed;
    }
  }

  float* own_sums = sums + core.index() * k * width;
  std::uint32_t* own_counts = counts + core.index() * k;
  for (std::size_t cluster = 0; cluster < k; ++cluster) {
    if (changed[cluster]) {
      std::fill_n(own_sums + cluster * width, width, 0.0F);
      own_counts[cluster] = 0;
    }
  }
  for (std::uint32_t p = begin; p < end; ++p) {
    if (changed[labels[p]]) {
      ++own_counts[labels[p]];
      add_row(own_sums + labels[p] * width, points + p * width, width);
    }
  }
  tallies[core.index()] = tally;
}

void Update::run_on_cpu(Core& core) const {
  const int cluster = static_cast<int>(core.index()) / pieces;
  if (cluster == clusters) {
    Tally total{};
    for (int t = 0; t < assign_tasks; ++t) {
      total.inertia += tallies[t].inertia;
      total.changed += tallies[t].changed;
    }
    decide(total);
    return;
  }
  const auto row = [&](int task) { return static_cast<std::ptrdiff_t>(task) * clusters + cluster; };
  std::uint32_t count = 0;
  for (int t = 0; t < assign_tasks; ++t) {
    count += counts[row(t)];
  }
  const int piece = static_cast<int>(core.index()) % pieces;
  if (count == 0) {
    std::atomic_ref{converged[1]}.store(1, std::memory_order_relaxed);
  }
  double move = 0;
  for (int value = piece_begin(piece); value < piece_begin(piece + 1); ++value) {
    double sum = 0;
    for (int t = 0; t < assign_tasks; ++t) {
      sum += sums[row(t) * stride + value];
    }
    const std::ptrdiff_t at = row(0) * stride + value;
    previous[at] = centres[at];
    if (count > 0) {
      centres[at] = static_cast<float>(sum / count);
    }
    const double step = centres[at] - previous[at];
    move += step * step;
  }
  moves[core.index()] = {{move, 0}};
}

}  // namespace cagtp::kernels::kmeans
