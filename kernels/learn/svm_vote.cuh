#pragma once

#include "kernels/learn/svm_vote.hpp"
#include "kernels/linalg/dense/copy.cuh"
#include "kernels/warp.hpp"

namespace cagtp::kernels::svm {

/// A thread has two samples. The terms of a class all have one sign and the two classes of a pair
/// nearly cancel, so short runs are summed in FP32 and added to the total with compensation.
template <class Block>
__device__ void Weigh::run(Block& block) const {
  constexpr int width = Share::width;
  constexpr int run_length = 16;
  const int thread = dense::fresh_thread(block);
  const int index = static_cast<int>(block.index());
  const Share share = shares[index / tasks_a_share()];
  const int sample = index % tasks_a_share() * tile_samples + 2 * thread;
  const std::ptrdiff_t stride = stride_for(samples);
  const float* const values =
      kernel + share.first_vector * stride + (sample < samples ? sample : 0);
  float* const coefficients = block.template shared<float>();

  float2 next[run_length];
  const auto fetch = [&](int from) {
#pragma unroll
    for (int v = 0; v < run_length; ++v) {
      next[v] = from + v < share.vectors
                    ? *reinterpret_cast<const float2*>(values + (from + v) * stride)
                    : float2{};
    }
  };
  fetch(0);
  float2 total[width] = {};
  float2 rest[width] = {};
#pragma unroll 1
  for (int from = 0; from < share.vectors; from += run_length) {
    if (from % tile_vectors == 0) {
      block.sync();
      const int held = min(tile_vectors, share.vectors - from);
      for (int at = 4 * thread; at < dense::pieces(held, run_length) * run_length * width;
           at += 4 * threads) {
        dense::start_copy<dense::Pack<float>>(
            coefficients + at, share.coefficients + std::ptrdiff_t{from} * width + at,
            at < held * width);
      }
      dense::close_copies();
      dense::await_copies<0>();
      block.sync();
    }
    float2 now[run_length];
#pragma unroll
    for (int v = 0; v < run_length; ++v) {
      now[v] = next[v];
    }
    fetch(from + run_length);
#pragma unroll
    for (int v = 0; v < run_length; ++v) {
#pragma unroll
      for (int other = 0; other < width; other += 4) {
        const int at = (from % tile_vectors + v) * width + other;
        const auto pack = dense::pack_at(coefficients + at);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          rest[other + i].x += pack.at[i] * now[v].x;
          rest[other + i].y += pack.at[i] * now[v].y;
        }
      }
    }
#pragma unroll
    for (int other = 0; other < width; ++other) {
      const float2 sum{total[other].x + rest[other].x, total[other].y + rest[other].y};
      rest[other].x -= sum.x - total[other].x;
      rest[other].y -= sum.y - total[other].y;
      total[other] = sum;
    }
  }
#pragma unroll
  for (int other = 0; other < width; ++other) {
    if (other < share.sums && sample < samples) {
      *reinterpret_cast<double2*>(sums + (share.first_sum + other) * stride + sample) = {
          double{total[other].x} + rest[other].x, double{total[other].y} + rest[other].y};
    }
  }
}

/// Few members have a weight. A warp lists those first, so that it waits for many values at once.
template <class Block>
__device__ void Score::run(Block& block) const {
  constexpr int at_once = 16;
  const int thread = dense::fresh_thread(block);
  const int lane = thread % 32;
  const int sample = first_sample(block.index()) + thread;
  if (sample - lane >= end) {
    return;
  }
  Terms& terms = block.template shared<Terms>()[thread / 32];
  const float* const values = kernel + min(sample, end - 1);
  const std::uint8_t winner = winner_by([&](std::uint32_t from, std::uint32_t to) {
    double sum = 0;
    for (; from < to; from += Terms::most) {
      double weight[Terms::most / 32];
      std::uint32_t column[Terms::most / 32];
#pragma unroll
      for (int k = 0; k < Terms::most / 32; ++k) {
        const std::uint32_t member = from + 32 * k + lane;
        weight[k] = member < to ? variables[member].weight : 0;
        column[k] = member < to ? columns[member] : 0;
      }
      int count = 0;
#pragma unroll
      for (int k = 0; k < Terms::most / 32; ++k) {
        const unsigned listed = __ballot_sync(all_lanes, weight[k] != 0);
        if (weight[k] != 0) {
          const int place = count + __popc(listed & ((1U << lane) - 1));
          terms.weights[place] = weight[k];
          terms.columns[place] = column[k];
        }
        count += __popc(listed);
      }
      __syncwarp();
      for (int at = 0; at < count; at += at_once) {
        float value[at_once];
#pragma unroll
        for (int i = 0; i < at_once; ++i) {
          value[i] = values[std::ptrdiff_t{terms.columns[min(at + i, count - 1)]} * stride];
        }
#pragma unroll
        for (int i = 0; i < at_once; ++i) {
          sum += (at + i < count ? terms.weights[at + i] : 0) * value[i];
        }
      }
      __syncwarp();
    }
    return sum;
  });
  if (sample < end) {
    winners[sample] = winner;
  }
}

}  // namespace cagtp::kernels::svm
