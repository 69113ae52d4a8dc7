#pragma once

#include <cmath>

#include "kernels/async_copy.cuh"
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

/// Of points, which lie on the chip or in memory.
__device__ inline float4 any_quad_at(const float* values) {
  return *reinterpret_cast<const float4*>(values);
}

/// By all threads: starts to copy the tile of centres that begins at that cluster and value, padded
/// with zeros.
__device__ inline void start_centres(const Assign& task, Assign::Shared& shared, int thread,
                                     int first_cluster, int first_value) {
  constexpr int quads = Assign::tile_values / 4;
#pragma unroll
  for (int first = 0; first < Assign::tile_clusters * quads; first += Assign::threads) {
    const int item = first + thread;
    const int cluster = first_cluster + item / quads;
    const int column = item % quads * 4;
    const int value = first_value + column;
    const bool valid = cluster < task.clusters && value < task.stride;
    if (item < Assign::tile_clusters * quads) {
      detail::start_copy<float4>(&shared.centres[item / quads][column],
                                 task.centres + (valid ? cluster * task.stride + value : 0), valid);
    }
  }
  detail::close_copies();
}

/// By two neighbouring lanes, which both get it.
__device__ inline float distance_between(const float* point, const float* centre, int stride) {
  float sums[2] = {};
  int at = static_cast<int>(threadIdx.x % 2) * 4;
#pragma unroll 3
  for (; at + 8 < stride; at += 16) {
    sums[0] = add_squared_distance(sums[0], any_quad_at(point + at), any_quad_at(centre + at));
    sums[1] =
        add_squared_distance(sums[1], any_quad_at(point + at + 8), any_quad_at(centre + at + 8));
  }
  if (at < stride) {
    sums[0] = add_squared_distance(sums[0], any_quad_at(point + at), any_quad_at(centre + at));
  }
  const float sum = sums[0] + sums[1];
  return sum + __shfl_xor_sync(all_lanes, sum, 1);
}

/// A group of `Lanes` lanes adds up its `Count` values, and shares the sums out: at each bit of its
/// number from `Bit` up, a lane keeps the second half if that is set, and otherwise the first.
template <int Lanes, int Count, int Bit = 1>
__device__ void fold(float* values) {
  if constexpr (Bit < Lanes) {
    const bool upper = (threadIdx.x & Bit) != 0;
#pragma unroll
    for (int i = 0; i < Count / 2; ++i) {
      const float first = values[i];
      const float second = values[i + Count / 2];
      values[i] =
          (upper ? second : first) + __shfl_xor_sync(all_lanes, upper ? first : second, Bit);
    }
    fold<Lanes, Count / 2, 2 * Bit>(values);
  }
}

__device__ inline Assign::Nearest nearer(Assign::Nearest a, Assign::Nearest b) {
  const bool first = a.distance < b.distance || (a.distance == b.distance && a.cluster < b.cluster);
  return {first ? a.distance : b.distance,
          first ? fminf(a.second_distance, b.distance) : fminf(b.second_distance, a.distance),
          first ? a.cluster : b.cluster};
}

/// By all threads: tries every centre for the doubtful points of a tile. `Lanes` lanes share two
/// points and split their values, so each centre read from shared memory serves sixteen operations.
template <int Lanes, class Block>
__device__ void find_nearest(const Assign& task, Block& block, const float* tile, int doubts,
                             bool centres_loaded) {
  constexpr int clusters = Assign::tile_clusters;
  constexpr int own_clusters = 2 * clusters / Lanes;
  auto& shared = *block.template shared<Assign::Shared>();
  const int lane = block.thread() % Lanes;
  const int pair = block.thread() / Lanes * 2;
  const bool warp_has_points = block.thread() / 32 * (64 / Lanes) < doubts;
  const int points[2] = {shared.doubtful[min(pair, doubts - 1)],
                         shared.doubtful[min(pair + 1, doubts - 1)]};
  const int stride = task.stride;
  const auto quad = [&](int p, int value) {
    return value < stride ? any_quad_at(tile + std::ptrdiff_t{points[p]} * stride + value)
                          : float4{};
  };
  Assign::Nearest nearest{INFINITY, INFINITY, 0};
  for (int first_cluster = 0; first_cluster < task.clusters; first_cluster += clusters) {
    float sums[2 * clusters] = {};
    for (int first = 0; first < stride; first += Assign::tile_values) {
      float4 next[2] = {quad(0, first + 4 * lane), quad(1, first + 4 * lane)};
      if (!centres_loaded) {
        block.sync();
        start_centres(task, shared, block.thread(), first_cluster, first);
        detail::await_copies<0>();
        block.sync();
      }
      const int width = warp_has_points ? min(Assign::tile_values, stride - first) : 0;
#pragma unroll 1
      for (int at = 4 * lane; at < width; at += 4 * Lanes) {
        const float4 x[2] = {next[0], next[1]};
        next[0] = quad(0, first + at + 4 * Lanes);
        next[1] = quad(1, first + at + 4 * Lanes);
#pragma unroll
        for (int c = 0; c < clusters; ++c) {
          const float4 centre = *reinterpret_cast<const float4*>(&shared.centres[c][at]);
          sums[c] = add_squared_distance(sums[c], x[0], centre);
          sums[clusters + c] = add_squared_distance(sums[clusters + c], x[1], centre);
        }
      }
    }
    if (warp_has_points) {
      fold<Lanes, 2 * clusters>(sums);
      // The lane's bits above the first, in reverse order.
      const int first_own = first_cluster + static_cast<int>(__brev(lane / 2) >> 28U);
#pragma unroll
      for (int c = 0; c < own_clusters; ++c) {
        if (first_own + c < task.clusters) {
          nearest = nearer(nearest, {sums[c], INFINITY, first_own + c});
        }
      }
    }
  }
#pragma unroll
  for (int bit = 2; bit < Lanes; bit *= 2) {
    nearest = nearer(nearest, {__shfl_xor_sync(all_lanes, nearest.distance, bit),
                               __shfl_xor_sync(all_lanes, nearest.second_distance, bit),
                               __shfl_xor_sync(all_lanes, nearest.cluster, bit)});
  }
  if (lane < 2 && pair + lane < doubts) {
    shared.nearest[lane == 0 ? points[0] : points[1]] = nearest;
  }
  block.sync();
}

/// By all threads, two for each point. Returns the point's cluster.
template <class Block>
__device__ int label_tile(const Assign& task, Block& block, const float* tile, std::uint32_t first,
                          int count, const Bound& bound, int old_label, float old_bound,
                          Tally& tally) {
  auto& shared = *block.template shared<Assign::Shared>();
  const bool centres_fit =
      task.clusters <= Assign::tile_clusters && task.stride <= Assign::tile_values;
  const int point = block.thread() / 2;
  const bool speaks = block.thread() % 2 == 0 && point < count;
  Assign::Nearest own{0, 0, old_label};
  float new_bound = bound.shrunk(old_bound);
  if (!bound.starts_afresh()) {
    own.distance =
        distance_between(tile + std::ptrdiff_t{min(point, count - 1)} * task.stride,
                         centres_fit ? shared.centres[old_label]
                                     : task.centres + std::ptrdiff_t{old_label} * task.stride,
                         task.stride);
  }
  const bool doubtful =
      speaks && (bound.starts_afresh() || !bound.settles(new_bound, own.distance));
  if (doubtful) {
    shared.doubtful[atomicAdd(&shared.doubts, 1)] = static_cast<std::uint8_t>(point);
  }
  block.sync();
  // Few points are done sooner by more lanes each.
  if (const auto doubts = static_cast<int>(shared.doubts);
      doubts > Assign::threads / 8 || (doubts > 0 && task.stride < 64)) {
    find_nearest<4>(task, block, tile, doubts, centres_fit);
  } else if (doubts > 0) {
    find_nearest<16>(task, block, tile, doubts, centres_fit);
  }
  if (doubtful) {
    own = shared.nearest[point];
    new_bound = bound.from(own.second_distance);
  }
  if (speaks) {
    task.bounds[first + point] = new_bound;
    tally.inertia += own.distance;
    if (own.cluster != old_label) {
      task.labels[first + point] = static_cast<std::uint8_t>(own.cluster);
      tally.changed += 1;
      atomicOr(&shared.changed_clusters[old_label / 32], 1U << (old_label % 32));
      atomicOr(&shared.changed_clusters[own.cluster / 32], 1U << (own.cluster % 32));
    }
  }
  return own.cluster;
}

__device__ inline void clear_members(Assign::Shared& shared, int clusters) {
  constexpr int words = Assign::tile_points / 32;
  for (auto word = static_cast<int>(threadIdx.x); word < clusters * words;
       word += Assign::threads) {
    shared.members[word / words][word % words] = 0;
  }
}

__device__ inline void add_member(Assign::Shared& shared, int point, int cluster) {
  if (point >= 0) {
    atomicOr(&shared.members[cluster][point / 32], 1U << (point % 32));
  }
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

/// By all threads, each taking four values of one cluster that has changed.
template <class Block>
__device__ void sum_tile(const Assign& task, Block& block, const float* tile, bool first_tile,
                         bool all_changed) {
  const auto& shared = *block.template shared<Assign::Shared>();
  const auto has_changed = [&](int cluster) {
    return all_changed || (shared.changed_clusters[cluster / 32] >> (cluster % 32) & 1U) != 0;
  };
  const int quads = task.stride / 4;
  const std::size_t first_row = std::size_t{block.index()} * task.clusters;
  auto* sums = reinterpret_cast<float4*>(task.sums + first_row * task.stride);
  for (int item = block.thread(); item < task.clusters * quads; item += Assign::threads) {
    const int cluster = item / quads;
    if (!has_changed(cluster)) {
      continue;
    }
    const float* column = tile + static_cast<std::ptrdiff_t>(item - cluster * quads) * 4;
    float4 sum = first_tile ? float4{} : sums[item];
    const int end = shared.starts[cluster + 1];
#pragma unroll 8
    for (int at = shared.starts[cluster]; at < end; ++at) {
      const float4 x = any_quad_at(column + shared.order[at] * task.stride);
      sum = {sum.x + x.x, sum.y + x.y, sum.z + x.z, sum.w + x.w};
    }
    sums[item] = sum;
  }
  if (block.thread() < task.clusters && has_changed(block.thread())) {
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
__device__ const float* Assign::prologue(Block& block) const {
  const std::uint32_t begin = block.index() * points_a_task;
  const std::size_t count = min(points_a_task, point_count - begin);
  return block.keep(points + std::size_t{begin} * stride, count * stride).data();
}

template <class Block>
__device__ void Assign::run(Block& block, const float* own_points) const {
  const Assign task = *this;
  auto& shared = *block.template shared<Shared>();
  const int thread = block.thread();
  const std::uint32_t begin = block.index() * task.points_a_task;
  const std::uint32_t end = min(begin + task.points_a_task, task.point_count);
  const auto tile_at = [&](std::uint32_t first) {
    return own_points + std::size_t{first - begin} * task.stride;
  };
  // Of the tile that begins there, if this thread speaks for one.
  const auto point_in = [&](std::uint32_t first) {
    return thread % 2 == 0 && first + thread / 2 < end ? thread / 2 : -1;
  };
  int label = 0;
  float old_bound = 0;
  const auto fetch_state = [&](std::uint32_t first) {
    const bool has_point = first + thread / 2 < end;
    label = has_point ? task.labels[first + thread / 2] : 0;
    old_bound = has_point ? task.bounds[first + thread / 2] : 0;
  };

  fetch_state(begin);
  if (thread < static_cast<int>(sizeof shared.changed_clusters / 4)) {
    shared.changed_clusters[thread] = 0;
  }
  gpu::clear_members(shared, task.clusters);
  // The moves are fetched while the centres are under way.
  gpu::start_centres(task, shared, thread, 0, 0);
  if (thread < 32) {
    const double move = join_far_first<32>(task.farthest_move(thread, 32),
                                           [](double a, double b) { return fmax(a, b); });
    if (thread == 0) {
      shared.farthest_move = move;
    }
  }
  detail::await_copies<0>();

  Tally tally{};
  int first_label = 0;
  bool afresh = true;
  for (std::uint32_t first = begin; first < end; first += tile_points) {
    if (first != begin) {
      fetch_state(first);
      block.sync();
    }
    if (thread == 0) {
      shared.doubts = 0;
    }
    block.sync();
    const Bound bound{task.stride, shared.farthest_move};
    const int count = static_cast<int>(min(end - first, std::uint32_t{tile_points}));
    label =
        gpu::label_tile(task, block, tile_at(first), first, count, bound, label, old_bound, tally);
    if (first == begin) {
      first_label = label;
      afresh = bound.starts_afresh();
      gpu::add_member(shared, point_in(first), label);
    }
  }
  tally = gpu::sum_over_block(block, tally, shared.inertia, shared.changed);
  if (thread == 0) {
    task.tallies[block.index()] = tally;
  }

  std::uint32_t changed = afresh ? 1 : 0;
  for (const std::uint32_t word : shared.changed_clusters) {
    changed |= word;
  }
  for (std::uint32_t first = begin; changed != 0 && (first < end || first == begin);
       first += tile_points) {
    const int point = point_in(first);
    label = first_label;
    if (first != begin) {
      label = point >= 0 ? task.labels[first + point] : 0;
      block.sync();
      gpu::clear_members(shared, task.clusters);
      block.sync();
      gpu::add_member(shared, point, label);
      block.sync();
    }
    gpu::sort_tile(block, task.clusters, point, label);
    gpu::sum_tile(task, block, tile_at(first), first == begin, afresh);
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
  double move = 0;
  for (int first = task.piece_begin(piece); first < end; first += 4 * tile_quads) {
    const std::size_t at = static_cast<std::size_t>(cluster) * task.stride + first + thread;
    const bool owns = thread < 4 * tile_quads && first + thread < end;
    const float old = owns ? task.centres[at] : 0;
    double sum[4] = {};
    std::uint32_t count = 0;
    const int value = min(first + offset, end - 4);
    // All of a lot's loads are under way before the first is needed.
    constexpr int lot = 7;
#pragma unroll 1
    for (int first_task = group; first_task < task.assign_tasks; first_task += lot * groups) {
      float4 parts[lot];
#pragma unroll
      for (int i = 0; i < lot; ++i) {
        const int t = first_task + i * groups;
        const std::size_t row = static_cast<std::size_t>(t) * task.clusters + cluster;
        parts[i] =
            t < task.assign_tasks ? gpu::quad_at(task.sums + row * task.stride + value) : float4{};
        count += t < task.assign_tasks ? task.counts[row] : 0;
      }
#pragma unroll
      for (const float4& x : parts) {
        sum[0] += x.x;
        sum[1] += x.y;
        sum[2] += x.z;
        sum[3] += x.w;
      }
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
      const float mean = count > 0 ? static_cast<float>(total / count) : old;
      const double step = mean - old;
      move += step * step;
      task.previous[at] = old;
      task.centres[at] = mean;
      if (count == 0) {
        task.converged[1] = 1;
      }
    }
    if (first + 4 * tile_quads < end) {
      block.sync();
    }
  }
  if (thread < 4 * tile_quads) {
    move = sum_far_first<32>(move);
    if (thread % 32 == 0) {
      task.moves[block.index()].parts[thread / 32] = move;
    }
  }
}

}  // namespace cagtp::kernels::kmeans
