#pragma once

#include "kernels/linalg/dense/copy.cuh"
#include "kernels/scene/adamw.hpp"
#include "kernels/warp.hpp"

namespace cagtp::kernels::scene {
namespace detail {

/// By a warp. Every lane that shares a quad gets its whole sum.
__device__ inline dense::Pack<float> sum_parts(const Gradient& layer, int quad, int first_part) {
  constexpr int lot = 8;
  const int lanes = layer.lanes();
  dense::Pack<float> total{};
#pragma unroll 1
  for (int part = first_part; quad < layer.quads && part < layer.count; part += lot * lanes) {
    dense::Pack<float> terms[lot] = {};
#pragma unroll
    for (int i = 0; i < lot; ++i) {
      if (part + i * lanes < layer.count) {
        terms[i] = dense::pack_at(layer.parts + 4 * (row_at(part + i * lanes, layer.quads) + quad));
      }
    }
#pragma unroll
    for (int i = 0; i < 4 * lot; ++i) {
      total.at[i % 4] += terms[i / 4].at[i % 4];
    }
  }
  // sum_near_first would unroll twenty shuffles, and a task this short pays for fetching them.
#pragma unroll 1
  for (int distance = layer.strip_quads(); distance < 32; distance *= 2) {
#pragma unroll
    for (float& value : total.at) {
      value += __shfl_xor_sync(all_lanes, value, distance);
    }
  }
  return total;
}

}  // namespace detail

template <class Block>
__device__ void AdamW::run(Block& block) const {
  using dense::pack_at;
  const int thread = dense::fresh_thread(block);
  const std::uint32_t step = progress->begun;
  const Range range = strips[index_of(block)];
#pragma unroll 1
  for (int strip = range.begin + thread / 32; strip < range.end; strip += threads / 32) {
    Gradient layer = layers[0];
    int within = strip;
#pragma unroll
    for (int next = 1; next < max_layers; ++next) {
      if (within >= layer.strips()) {
        within -= layer.strips();
        layer = layers[next];
      }
    }
    const int lane = thread % 32;
    const int quad = within * layer.strip_quads() + (lane & (layer.strip_quads() - 1));
    const std::ptrdiff_t at = row_at(layer.first_quad + lesser(quad, layer.quads - 1), 4);
    auto weight = pack_at(weights + at);
    auto first = pack_at(first_moments + at);
    auto second = pack_at(second_moments + at);
    const Rule now = rules[step - 1];
    const auto gradient = detail::sum_parts(layer, quad, layer.lanes() > 1 ? lane / 4 : 0);
    if (quad < layer.quads && lane < layer.strip_quads()) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        now.apply(gradient.at[i], weight.at[i], first.at[i], second.at[i]);
      }
      pack_at(weights + at) = weight;
      pack_at(first_moments + at) = first;
      pack_at(second_moments + at) = second;
    }
  }
  turn_over(block, step);
}

}  // namespace cagtp::kernels::scene
