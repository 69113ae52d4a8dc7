#pragma once

#include <cmath>

#include "kernels/learn/kmeans.hpp"
#include "kernels/warp.hpp"

namespace cagtp::kernels::kmeans {
namespace gpu {

/// A load from global memory, which the compiler cannot tell from a pointer in a descriptor.
__device__ inline float4 quad_at(const float* values) {
  __builtin_assume(__isGlobal(values));
  return *reinterpret_cast<const float4*>(values);
}

/// Differences first: the expanded form |x|² − 2x·c + |c|² cancels for close points.
__device__ inline float add_squared_distance(float sum, float4 x, float4 c) {
  const float4 d{x.x - c.x, x.y - c.y, x.z - c.z, x.w - c.w};
  return fmaf(d.w, d.w, fmaf(d.z, d.z, fmaf(d.y, d.y, fmaf(d.x, d.x, sum))));
}

struct Nearest {
  float distance = INFINITY;
  int cluster = 0;
};

/// By all threads: the tile of centres that begins at that cluster and value, padded with zeros.
__device__ inline void load_centres(const Assign& task, Assign::Shared& shared, int thread,
                                    int first_cluster, int first_value) {
  constexpr int quads = Assign::tile_values / 4;
  constexpr int each = (Assign::tile_clusters * quads + Assign::threads - 1) / Assign::threads;
  float4 loaded[each];
#pragma unroll
  for (int i = 0; i < each; ++i) {
    const int item = thread + i * Assign::threads;
    const int cluster = first_cluster + item / quads;
    const int value = first_value + item % quads * 4;
    loaded[i] =
        item < Assign::tile_clusters * quads && cluster < task.clusters && value < task.stride
            ? quad_at(task.centres + static_cast<std::ptrdiff_t>(cluster) * task.stride + value)
            : float4{};
  }
#pragma unroll
  for (int i = 0; i < each; ++i) {
    if (const int item = thread + i * Assign::threads; item < Assign::tile_clusters * quads) {
      reinterpret_cast<float4*>(shared.centres)[item] = loaded[i];
    }
  }
}

/// Two lanes add up their values. Each is left with the sums of one half, the second if
/// its number has `lane_bit`.
template <int Half>
__device__ void fold(const float (&first)[Half], const float (&second)[Half], int lane_bit,
                     float* sums) {
  const bool upper = (threadIdx.x & lane_bit) != 0;
#pragma unroll
  for (int i = 0; i < Half; ++i) {
    sums[i] = __shfl_xor_sync(all_lanes, upper ? first[i] : second[i], lane_bit);
  }
#pragma unroll
  for (int i = 0; i < Half; ++i) {
    sums[i] += upper ? second[i] : first[i];
  }
}

/// By all threads. Four lanes share two points and split their values, so a warp's loads are whole
/// sectors and each centre read from shared memory serves sixteen operations. Even lanes get the
/// first point's answer, and odd lanes the second's.
template <class Block>
__device__ Nearest find_nearest(const Assign& task, Block& block, const float* const (&rows)[2],
                                bool centres_loaded) {
  Nearest nearest;
  auto& shared = *block.template shared<Assign::Shared>();
  const int offset = block.thread() % 4 * 4;
  const int stride = task.stride;
  const auto quad = [&](int p, int value) {
    return value < stride ? quad_at(rows[p] + value) : float4{};
  };
  for (int first_cluster = 0; first_cluster < task.clusters;
       first_cluster += Assign::tile_clusters) {
    float sums[2][Assign::tile_clusters] = {};
    for (int first = 0; first < stride; first += Assign::tile_values) {
      float4 next[2] = {quad(0, first + offset), quad(1, first + offset)};
      if (!centres_loaded) {
        block.sync();
        load_centres(task, shared, block.thread(), first_cluster, first);
        block.sync();
      }
      const int width = min(Assign::tile_values, stride - first);
      for (int at = 0; at < width; at += 16) {
        const float4 x[2] = {next[0], next[1]};
        next[0] = quad(0, first + at + offset + 16);
        next[1] = quad(1, first + at + offset + 16);
#pragma unroll
        for (int c = 0; c < Assign::tile_clusters; ++c) {
          const float4 centre = *reinterpret_cast<const float4*>(&shared.centres[c][at + offset]);
          sums[0][c] = add_squared_distance(sums[0][c], x[0], centre);
          sums[1][c] = add_squared_distance(sums[1][c], x[1], centre);
        }
      }
    }
    constexpr int half = Assign::tile_clusters / 2;
    float of_point[2][half];
    float distances[half];
    fold(sums[0], sums[1], 1, &of_point[0][0]);
    fold(of_point[0], of_point[1], 2, distances);
    const int first_own = first_cluster + (block.thread() & 2) / 2 * half;
#pragma unroll
    for (int c = 0; c < half; ++c) {
      if (first_own + c < task.clusters && distances[c] < nearest.distance) {
        nearest = {distances[c], first_own + c};
      }
    }
  }
  const Nearest other{__shfl_xor_sync(all_lanes, nearest.distance, 2),
                      __shfl_xor_sync(all_lanes, nearest.cluster, 2)};
  const bool nearer = other.distance < nearest.distance ||
                      (other.distance == nearest.distance && other.cluster < nearest.cluster);
  return nearer ? other : nearest;
}

/// By all threads, once `members` is complete: lists the tile's points cluster by cluster.
/// `point` is this thread's own, or -1.
template <class Block>
__device__ void sort_tile(Block& block, int clusters, int point, int cluster) {
  auto& shared = *block.template shared<Assign::Shared>();
  const auto members_before = [&](int c, int end) {
    int count = 0;
#pragma unroll
    for (int word = 0; word < Assign::tile_points / 32; ++word) {
      const int bits = min(max(end - word * 32, 0), 32);
      count += __popc(shared.members[c][word] & static_cast<unsigned>((1ULL << bits) - 1));
    }
    return count;
  };
  if (block.thread() < clusters) {
    shared.sizes[block.thread()] =
        static_cast<std::uint8_t>(members_before(block.thread(), Assign::tile_points));
  }
  block.sync();
  if (block.thread() <= clusters) {
    int start = 0;
    for (int c = 0; c < block.thread(); ++c) {
      start += shared.sizes[c];
    }
    shared.starts[block.thread()] = static_cast<std::uint16_t>(start);
  }
  block.sync();
  if (point >= 0) {
    shared.order[shared.starts[cluster] + members_before(cluster, point)] =
        static_cast<std::uint8_t>(point);
  }
  block.sync();
}

/// By all threads, each taking four values of one cluster. The tile is still in L1.
template <class Block>
__device__ void sum_tile(const Assign& task, Block& block, const float* tile, bool first_tile) {
  const auto& shared = *block.template shared<Assign::Shared>();
  const int quads = task.stride / 4;
  const std::size_t first_row = std::size_t{block.index()} * task.clusters;
  auto* sums = reinterpret_cast<float4*>(task.sums + first_row * task.stride);
  for (int item = block.thread(); item < task.clusters * quads; item += Assign::threads) {
    const int cluster = item / quads;
    const float* column = tile + static_cast<std::ptrdiff_t>(item - cluster * quads) * 4;
    float4 sum = first_tile ? float4{} : sums[item];
    const int end = shared.starts[cluster + 1];
#pragma unroll 8
    for (int at = shared.starts[cluster]; at < end; ++at) {
      const float4 x =
          quad_at(column + static_cast<std::ptrdiff_t>(shared.order[at]) * task.stride);
      sum = {sum.x + x.x, sum.y + x.y, sum.z + x.z, sum.w + x.w};
    }
    sums[item] = sum;
  }
  if (block.thread() < task.clusters) {
    std::uint32_t& count = task.counts[first_row + block.thread()];
    count = (first_tile ? 0 : count) + shared.sizes[block.thread()];
  }
}

__device__ inline Tally sum_over_warp(Tally tally) {
  return {sum_far_first<32>(tally.inertia), sum_far_first<32>(tally.changed)};
}

/// By all threads; thread 0 gets the total.
template <class Block>
__device__ Tally sum_over_block(Block& block, Tally tally, double* inertia,
                                std::uint32_t* changed) {
  tally = sum_over_warp(tally);
  const int lane = block.thread() % 32;
  if (lane == 0) {
    inertia[block.thread() / 32] = tally.inertia;
    changed[block.thread() / 32] = tally.changed;
  }
  block.sync();
  if (block.thread() >= 32) {
    return {};
  }
  return sum_over_warp(lane < Block::threads() / 32 ? Tally{inertia[lane], changed[lane]}
                                                    : Tally{});
}

}  // namespace gpu

template <class Block>
__device__ void Assign::run(Block& block) const {
  const Assign task = *this;
  auto& shared = *block.template shared<Shared>();
  const int thread = block.thread();
  const std::uint32_t begin = block.index() * task.points_a_task;
  const std::uint32_t end = min(begin + task.points_a_task, task.point_count);
  const bool centres_fit = task.clusters <= tile_clusters && task.stride <= tile_values;
  Tally tally{};
  for (std::uint32_t first = begin; first < end; first += tile_points) {
    if (first != begin) {
      block.sync();
    }
    for (int word = thread; word < task.clusters * (tile_points / 32); word += threads) {
      shared.members[word / (tile_points / 32)][word % (tile_points / 32)] = 0;
    }
    const int count = static_cast<int>(min(end - first, std::uint32_t{tile_points}));
    const float* tile = task.points + std::size_t{first} * task.stride;
    const int pair = thread / 4 * 2;
    // Lanes 0 and 1 of each four speak for one point each.
    const int point = thread % 4 < 2 && pair + thread % 4 < count ? pair + thread % 4 : -1;
    const int old_label = point >= 0 ? task.labels[first + point] : 0;
    const float* const rows[2] = {
        tile + static_cast<std::ptrdiff_t>(min(pair, count - 1)) * task.stride,
        tile + static_cast<std::ptrdiff_t>(min(pair + 1, count - 1)) * task.stride};
    if (centres_fit && first != begin) {
      block.sync();
    }
    const gpu::Nearest own = gpu::find_nearest(task, block, rows, centres_fit && first != begin);
    if (point >= 0) {
      task.labels[first + point] = static_cast<std::uint8_t>(own.cluster);
      tally.inertia += own.distance;
      tally.changed += own.cluster != old_label ? 1 : 0;
      atomicOr(&shared.members[own.cluster][point / 32], 1U << (point % 32));
    }
    block.sync();
    gpu::sort_tile(block, task.clusters, point, own.cluster);
    gpu::sum_tile(task, block, tile, first == begin);
  }
  tally = gpu::sum_over_block(block, tally, shared.inertia, shared.changed);
  if (thread == 0) {
    task.tallies[block.index()] = tally;
  }
}

template <class Block>
__device__ void Update::run(Block& block) const {
  const Update task = *this;
  auto& shared = *block.template shared<Shared>();
  const int thread = block.thread();
  const int cluster = static_cast<int>(block.index()) / task.pieces;
  if (cluster == task.clusters) {
    Tally tally{};
    for (int t = thread; t < task.assign_tasks; t += threads) {
      tally.inertia += task.tallies[t].inertia;
      tally.changed += task.tallies[t].changed;
    }
    tally = gpu::sum_over_block(block, tally, shared.sums[0], shared.counts);
    if (thread == 0) {
      task.decide(tally);
    }
    return;
  }

  const int piece = static_cast<int>(block.index()) % task.pieces;
  const int end = task.piece_begin(piece + 1);
  const int group = thread / tile_quads;
  const int offset = thread % tile_quads * 4;
  for (int first = task.piece_begin(piece); first < end; first += 4 * tile_quads) {
    const std::size_t at = static_cast<std::size_t>(cluster) * task.stride + first + thread;
    const bool owns = thread < 4 * tile_quads && first + thread < end;
    const float old = owns ? task.centres[at] : 0;
    double sum[4] = {};
    std::uint32_t count = 0;
    const int value = min(first + offset, end - 4);
#pragma unroll 8
    for (int t = group; t < task.assign_tasks; t += groups) {
      const std::size_t row = static_cast<std::size_t>(t) * task.clusters + cluster;
      const float4 x = gpu::quad_at(task.sums + row * task.stride + value);
      count += task.counts[row];
      sum[0] += x.x;
      sum[1] += x.y;
      sum[2] += x.z;
      sum[3] += x.w;
    }
    for (int i = 0; i < 4; ++i) {
      shared.sums[group][offset + i] = sum[i];
    }
    if (offset == 0) {
      shared.counts[group] = count;
    }
    block.sync();
    if (owns) {
      double total = 0;
      count = 0;
#pragma unroll
      for (int g = 0; g < groups; ++g) {
        total += shared.sums[g][thread];
        count += shared.counts[g];
      }
      task.previous[at] = old;
      task.centres[at] = count > 0 ? static_cast<float>(total / count) : old;
      if (count == 0) {
        task.converged[1] = 1;
      }
    }
    block.sync();
  }
}

}  // namespace cagtp::kernels::kmeans
