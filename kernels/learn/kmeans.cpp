#include "kernels/learn/kmeans.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "kernels/learn/distance.hpp"

namespace cagtp::kernels::kmeans {

void Assign::run_on_cpu(Core& core) const {
  const auto width = static_cast<std::size_t>(stride);
  const auto k = static_cast<std::size_t>(clusters);
  float* own_sums = sums + core.index() * k * width;
  std::fill_n(own_sums, k * width, 0.0F);
  std::array<std::uint32_t, max_clusters> own_counts{};
  std::array<float, max_clusters> distances{};
  Tally tally{};
  const std::uint32_t begin = core.index() * points_a_task;
  for (std::uint32_t p = begin; p < std::min(begin + points_a_task, point_count); ++p) {
    const float* point = points + p * width;
    squared_distances(point, centres, k, width, distances.data());
    const auto nearest = static_cast<std::uint8_t>(
        std::min_element(distances.begin(), distances.begin() + clusters) - distances.begin());
    tally.inertia += distances[nearest];
    tally.changed += labels[p] != nearest ? 1 : 0;
    labels[p] = nearest;
    ++own_counts[nearest];
    add_row(own_sums + nearest * width, point, width);
  }
  std::copy_n(own_counts.begin(), k, counts + core.index() * k);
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
  }
}

}  // namespace cagtp::kernels::kmeans
