#pragma once

#include "kernels/scene/residual.hpp"
#include "kernels/scene/tensor_tile.cuh"

namespace cagtp::kernels::scene {
namespace detail {

__device__ inline float2& pair_at(float* rows, int row, int column) {
  return *reinterpret_cast<float2*>(rows + row_at(row, channels) + column);
}
__device__ inline float2 pair_at(const float* rows, int row, int column) {
  return *reinterpret_cast<const float2*>(rows + row_at(row, channels) + column);
}

/// An activation has under 2³¹ values, so its offsets need only 32 bits.
__device__ inline Found quad_at(const float* rows, int row, int column, bool exists = true) {
  const int offset = row * channels + column;
  return {rows + offset, exists};
}

/// The channels of each row's nine neighbours, end to end, as the k of a factor. `Mirrored` takes
/// the neighbours from last to first. A tile's rows past the last repeat it.
template <bool Mirrored>
__device__ auto neighbourhoods(const float* activation, Neighbours neighbours, Range rows) {
  return gathered<true>([=](int line, int k) {
    const int row = lesser(rows.begin + line, rows.end - 1);
    const int number = lesser(static_cast<int>(static_cast<unsigned>(k) / channels), 8);
    const int neighbour = Mirrored ? 8 - number : number;
    return quad_at(activation, row + neighbours.distance(neighbour), k & (channels - 1),
                   neighbours.has(row, neighbour));
  });
}

struct TwoPairs {
  float2 first;
  float2 second;
};

/// Writes inputsᵀ × gradient over some rows to the first `lines` rows of `sums`, and unless
/// `biases` is null, the sum of the gradient's rows there. find(line, row) gives a quad of inputs.
template <class Block, class Find>
__device__ void sum_weight_gradient(Block& block, Find find, const float* gradient, Range rows,
                                    float* sums, int lines, float* biases) {
  const int thread = dense::fresh_thread(block);
  const auto a = gathered<false>(find);
  const auto b = gathered<false>([&](int line, int row) { return quad_at(gradient, row, line); });
  constexpr int groups = block_threads / channels;
  float bias = 0;
  TensorTile tile{thread};
  tile.add(block, a, b, rows, [&](const float* slice) {
    if (biases != nullptr) {
#pragma unroll
      for (int k = 0; k < Slices::depth; k += groups) {
        bias += slice[b.at(thread % channels, k + thread / channels)];
      }
    }
  });
  tile.finish(
      lines, [](int, int) { return 0; },
      [&](int line, int column, float2 pair, int) { pair_at(sums, line, column) = pair; });
  if (biases != nullptr) {
    float* scratch = block.template shared<float>();
    scratch[thread] = bias;
    block.sync();
    if (thread < channels) {
      for (int group = 1; group < groups; ++group) {
        bias += scratch[group * channels + thread];
      }
      biases[thread] = bias;
    }
  }
}

}  // namespace detail

template <class Block>
__device__ void Projection::run(Block& block) const {
  using namespace detail;
  const Projection own = *this;
  const int bands = own.spectra.bands;
  const Range range = own.rows[index_of(block)];
  for (int first = range.begin; first < range.end; first += Slices::side) {
    const auto a = gathered<true>([&](int line, int band) {
      const std::ptrdiff_t spectrum = own.spectra.offset(lesser(first + line, range.end - 1));
      return Found{own.spectra.values + spectrum + band, true};
    });
    const auto b =
        gathered<false>([&](int line, int band) { return quad_at(own.weights, band, line); });
    TensorTile tile{dense::fresh_thread(block)};
    tile.add(block, a, b, {0, bands}, [](const float*) {});
    tile.finish(
        range.end - first, [&](int, int column) { return pair_at(own.weights, bands, column); },
        [&](int row, int column, float2 sums, float2 biases) {
          pair_at(own.outputs, first + row, column) = {fmaxf(sums.x + biases.x, 0),
                                                       fmaxf(sums.y + biases.y, 0)};
        });
  }
}

template <class Block>
__device__ void ProjectionBackward::run(Block& block) const {
  const ProjectionBackward own = *this;
  const int part = index_of(block) / own.bands().pieces();
  const Range range = own.bands()[index_of(block) % own.bands().pieces()];
  float* sums = own.weight_gradients + row_at(part, own.weight_count());
  detail::sum_weight_gradient(
      block,
      [&](int line, int row) {
        const int band = range.begin + line;
        const std::ptrdiff_t spectrum = own.spectra.offset(lesser(row, own.parts.count - 1));
        return detail::Found{own.spectra.values + spectrum + band, band < range.end};
      },
      own.gradient, own.parts[part], sums + row_at(range.begin, channels), range.size(),
      range.end == own.spectra.bands ? sums + row_at(range.end, channels) : nullptr);
}

template <class Block>
__device__ void ResidualForward::run(Block& block) const {
  using namespace detail;
  const ResidualForward own = *this;
  const Range range = own.rows[index_of(block)];
  for (int first = range.begin; first < range.end; first += Slices::side) {
    const auto a = neighbourhoods<false>(own.inputs, own.neighbours, {first, range.end});
    const auto b = gathered<false>([&](int line, int k) { return quad_at(own.weights, k, line); });
    TensorTile tile{dense::fresh_thread(block)};
    tile.add(block, a, b, {0, 9 * channels}, [](const float*) {});
    tile.finish(
        range.end - first,
        [&](int row, int column) {
          const float2 input = pair_at(own.inputs, first + row, column);
          const float2 bias = pair_at(own.weights, 9 * channels, column);
          return float2{input.x + bias.x, input.y + bias.y};
        },
        [&](int row, int column, float2 sums, float2 rest) {
          pair_at(own.outputs, first + row, column) = {fmaxf(sums.x + rest.x, 0),
                                                       fmaxf(sums.y + rest.y, 0)};
        });
  }
}

template <class Block>
__device__ void ResidualBackward::run(Block& block) const {
  using namespace detail;
  const ResidualBackward own = *this;
  const int task = index_of(block);
  if (task < own.weight_tasks()) {
    const int neighbour = task % 9;
    float* sums = own.weight_gradients + row_at(task / 9, residual_weights);
    sum_weight_gradient(
        block,
        [&](int line, int row) {
          return quad_at(own.inputs, row + own.neighbours.distance(neighbour), line,
                         own.neighbours.has(row, neighbour));
        },
        own.gradient, own.parts[task / 9], sums + row_at(neighbour, channels * channels), channels,
        neighbour == 0 ? sums + residual_weights - channels : nullptr);
    return;
  }
  const Range range = own.rows[task - own.weight_tasks()];
  for (int first = range.begin; first < range.end; first += Slices::side) {
    const auto a = neighbourhoods<true>(own.gradient, own.neighbours, {first, range.end});
    const auto b = gathered<true>([&](int line, int k) {
      return quad_at(own.weights, (k & ~(channels - 1)) + line, k & (channels - 1));
    });
    TensorTile tile{dense::fresh_thread(block)};
    tile.add(block, a, b, {0, 9 * channels}, [](const float*) {});
    tile.finish(
        range.end - first,
        [&](int row, int column) {
          return TwoPairs{pair_at(own.inputs, first + row, column),
                          pair_at(own.gradient, first + row, column)};
        },
        [&](int row, int column, float2 sums, const TwoPairs& held) {
          const auto [input, skipped] = held;
          pair_at(own.input_gradient, first + row, column) = {input.x > 0 ? sums.x + skipped.x : 0,
                                                              input.y > 0 ? sums.y + skipped.y : 0};
        });
  }
}

}  // namespace cagtp::kernels::scene
