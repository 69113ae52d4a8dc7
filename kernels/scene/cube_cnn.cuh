#pragma once

#include "kernels/linalg/dense/copy.cuh"
#include "kernels/scene/cube_cnn.hpp"
#include "kernels/warp.hpp"

namespace cagtp::kernels::scene {
namespace detail {

using Quad = dense::Pack<float>;

/// Starts to copy the bands under a tile of a sample's pooled values.
__device__ inline void stage_spectra(int thread, float (*to)[Filters::tile_bands],
                                     const Spectra& spectra, int sample, int first_pooled) {
  constexpr int lanes = block_threads / 9;
  if (thread >= 9 * lanes) {
    return;
  }
  const int neighbour = thread / lanes;
  const float* from = spectra.values + spectra.offset(9 * sample + neighbour);
  for (int band = 4 * (thread % lanes); band < Filters::tile_bands; band += 4 * lanes) {
    const int at = 4 * first_pooled + band;
    dense::start_copy<Quad>(&to[neighbour][band], from + at, at < spectra.bands);
  }
}

template <class Block>
__device__ void await_staging(Block& block) {
  dense::close_copies();
  dense::await_copies<0>();
  block.sync();
}

/// A factor of a product. If `KMajor`, a line's values lie side by side; otherwise the lines do.
/// It is read in quads, so past the end of that direction it must hold zeros up to a whole quad.
template <bool KMajor>
struct Factor {
  static constexpr int quads = FactorTiles::side * FactorTiles::depth / 4 / block_threads;
  const float* values;
  int stride;

  // Both patterns read whole sectors, and store to shared memory without a bank conflict.
  __device__ static int line_of(int thread) { return KMajor ? thread / 2 % 32 : thread % 8 * 4; }
  __device__ static int k_of(int thread, int quad) {
    return 32 * quad + (KMajor ? thread % 2 * 4 + thread / 64 * 8 : thread / 8);
  }

  __device__ void load(int thread, Range lines, Range depth, Quad (&held)[quads]) const {
    const int line = lines.begin + line_of(thread);
#pragma unroll
    for (int quad = 0; quad < quads; ++quad) {
      const int k = depth.begin + k_of(thread, quad);
      const float* from = values + (KMajor ? row_at(line, stride) + k : row_at(k, stride) + line);
      held[quad] = line < lines.end && k < depth.end ? dense::pack_at(from) : Quad{};
    }
  }

  __device__ static void store(int thread, const Quad (&held)[quads],
                               float (*to)[FactorTiles::side + 4]) {
#pragma unroll
    for (int quad = 0; quad < quads; ++quad) {
      if constexpr (KMajor) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          to[k_of(thread, quad) + i][line_of(thread)] = held[quad].at[i];
        }
      } else {
        dense::pack_at(&to[k_of(thread, quad)][line_of(thread)]) = held[quad];
      }
    }
  }
};

/// Keeps one of two quads, and adds the same one of the lane at that distance.
__device__ inline Quad fold(const Quad& first, const Quad& second, int thread, int distance) {
  const bool keeps_first = (thread & distance) == 0;
  Quad sum;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    sum.at[i] = (keeps_first ? first.at[i] : second.at[i]) +
                __shfl_xor_sync(all_lanes, keeps_first ? second.at[i] : first.at[i], distance);
  }
  return sum;
}

/// Calls store(row, column, sums) for each quad of adjacent columns of a product. Four lanes share
/// four rows of a quad, each with every fourth k, which halves the loads from shared memory.
template <class Block, class A, class B, class Store>
__device__ void multiply(Block& block, A a, Range rows, B b, Range columns, Range depth,
                         Store store) {
  auto& tiles = *block.template shared<FactorTiles>();
  const int thread = dense::fresh_thread(block);
  const int own_rows = thread / 32 * 4;
  const int own_column = thread % 8 * 4;
  const int part = thread % 32 / 8;
  for (int row = rows.begin; row < rows.end; row += FactorTiles::side) {
    for (int column = columns.begin; column < columns.end; column += FactorTiles::side) {
      Quad sums[4] = {};
      for (int first = depth.begin; first < depth.end; first += FactorTiles::depth) {
        Quad left[A::quads];
        Quad right[B::quads];
        a.load(thread, {row, rows.end}, {first, depth.end}, left);
        b.load(thread, {column, columns.end}, {first, depth.end}, right);
        block.sync();
        A::store(thread, left, tiles.a);
        B::store(thread, right, tiles.b);
        block.sync();
        const int length = lesser(depth.end - first, FactorTiles::depth);
#pragma unroll 1
        for (int lot = 0; lot < length; lot += 16) {
#pragma unroll
          for (int k = 0; k < 16; k += 4) {
            const Quad x = dense::pack_at(&tiles.a[lot + k + part][own_rows]);
            const Quad y = dense::pack_at(&tiles.b[lot + k + part][own_column]);
#pragma unroll
            for (int i = 0; i < 16; ++i) {
              sums[i / 4].at[i % 4] += x.at[i / 4] * y.at[i % 4];
            }
          }
        }
      }
      const Quad sum =
          fold(fold(sums[0], sums[1], thread, 8), fold(sums[2], sums[3], thread, 8), thread, 16);
      if (row + own_rows + part < rows.end && column + own_column < columns.end) {
        store(row + own_rows + part, column + own_column, sum);
      }
    }
  }
}

}  // namespace detail

/// Two lanes share four filters at the positions of two pooled values, each with every second
/// neighbour. Loading the weights is what takes the time, so each serves four positions.
template <class Block>
__device__ void Convolution::run(Block& block) const {
  using dense::pack_at;
  using detail::Quad;
  constexpr int filter_quads = Filters::count / 4;
  constexpr int neighbour_quads = Filters::most_taps * filter_quads;
  auto& shared = *block.template shared<Shared>();
  const int thread = dense::fresh_thread(block);
  const Filters own = filters;
  for (int quad = thread; quad < 9 * neighbour_quads; quad += threads) {
    const int within = quad % neighbour_quads;
    dense::start_copy<Quad>(
        &shared.weights[0][0][0] + row_at(quad, 4),
        weights + row_at(quad / neighbour_quads * own.taps * filter_quads + within, 4),
        within < own.taps * filter_quads);
  }
  const int half = thread % 32 / 16;
  const int share = thread / 32 * 16 + thread % 16;
  const int pair = share / filter_quads * 2;  // its first pooled value
  const int filter = share % filter_quads * 4;
  const Quad biases = pack_at(weights + own.weight_count() - Filters::count + filter);
  const Range range = own.samples[index_of(block)];
  for (int sample = range.begin; sample < range.end; ++sample) {
    const std::ptrdiff_t row = row_at(sample, own.stride());
    for (int first = 0; first < own.pooled(); first += Filters::tile_pooled) {
      detail::stage_spectra(thread, shared.spectra, own.spectra, sample, first);
      detail::await_staging(block);
      const int end = lesser(first + Filters::tile_pooled, own.pooled());
      Quad parts[4];  // by position
      for (Quad& part : parts) {
        part = half == 0 ? biases : Quad{};
      }
#pragma unroll 1
      for (int neighbour = half; neighbour < 9 && first + pair < end; neighbour += 2) {
        Quad bands[7];
#pragma unroll
        for (int i = 0; i < 7; ++i) {
          bands[i] = pack_at(&shared.spectra[neighbour][row_at(pair + i, 4)]);
        }
#pragma unroll
        for (int tap = 0; tap < Filters::most_taps; ++tap) {
          const Quad weight = pack_at(&shared.weights[neighbour][tap][filter]);
#pragma unroll
          for (int i = 0; i < 16; ++i) {
            const int band = tap + i / 4 * 2;
            parts[i / 4].at[i % 4] += weight.at[i % 4] * bands[band / 4].at[band % 4];
          }
        }
      }
      const Quad sums[2] = {detail::fold(parts[0], parts[2], thread, 16),
                            detail::fold(parts[1], parts[3], thread, 16)};
      if (const int pooled = first + pair + half; pooled < end) {
        Quad outputs;
        std::uint32_t winners = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const bool second = 2 * pooled + 1 < own.positions && sums[1].at[i] > sums[0].at[i];
          outputs.at[i] = quick_tanh(second ? sums[1].at[i] : sums[0].at[i]);
          winners |= second ? 1U << (8 * i) : 0;
        }
        const std::ptrdiff_t at = row + row_at(pooled, Filters::count) + filter;
        pack_at(own.outputs + at) = outputs;
        *reinterpret_cast<std::uint32_t*>(own.winners + at) = winners;
      }
      block.sync();
    }
    if (thread == 0) {
      own.outputs[row + own.stride() - 4] = 1;
    }
  }
}

/// A thread has the taps of one filter at one neighbour.
template <class Block>
__device__ void ConvolutionBackward::run(Block& block) const {
  auto& shared = *block.template shared<Shared>();
  const int thread = dense::fresh_thread(block);
  const Filters own = filters;
  const int neighbour = thread / Filters::count;
  const int filter = thread % Filters::count;
  float sums[Filters::most_taps + 1] = {};
  float bias = 0;
  const Range range = own.samples[index_of(block)];
  for (int sample = range.begin; sample < range.end; ++sample) {
    for (int first = 0; first < own.pooled(); first += Filters::tile_pooled) {
      const int places = lesser(own.pooled() - first, Filters::tile_pooled);
      if (const int value = 4 * thread; value < places * Filters::count) {
        const std::ptrdiff_t at =
            row_at(sample, own.stride()) + row_at(first, Filters::count) + value;
        dense::start_copy<detail::Quad>(&shared.gradient[value], gradient + at, true);
        dense::start_copy<std::uint32_t>(&shared.winners[value], own.winners + at, true);
      }
      detail::stage_spectra(thread, shared.spectra, own.spectra, sample, first);
      detail::await_staging(block);
#pragma unroll 4
      for (int place = 0; place < (neighbour < 9 ? places : 0); ++place) {
        const int at = place * Filters::count + filter;
        const float slope = shared.gradient[at];
        const auto* bands = reinterpret_cast<const float2*>(
            &shared.spectra[neighbour][4 * place + 2 * shared.winners[at]]);
        bias += slope;
#pragma unroll
        for (int tap = 0; tap < Filters::most_taps; tap += 2) {
          const float2 pair = bands[tap / 2];
          sums[tap] += slope * pair.x;
          sums[tap + 1] += slope * pair.y;
        }
      }
      block.sync();
    }
  }
  float* part = weight_gradients + row_at(index_of(block), own.weight_count()) + filter;
#pragma unroll
  for (int tap = 0; tap < Filters::most_taps; ++tap) {
    if (neighbour < 9 && tap < own.taps) {
      part[row_at(neighbour * own.taps + tap, Filters::count)] = sums[tap];
    }
  }
  if (neighbour == 0) {
    part[own.weight_count() - Filters::count] = bias;
  }
}

template <class Block>
__device__ void Hidden::run(Block& block) const {
  const int part = index_of(block) / outputs.count();
  const int piece = index_of(block) % outputs.count();
  float* first = sums + row_at(part, hidden_units);
  const int stride = parts.pieces() * hidden_units;
  detail::multiply(block, detail::Factor<true>{inputs, round_up(parts.count, 4)},
                   outputs.rows_of(piece), detail::Factor<false>{weights, hidden_units},
                   outputs.columns_of(piece), parts[part],
                   [&](int sample, int unit, const detail::Quad& quad) {
                     dense::pack_at(first + row_at(sample, stride) + unit) = quad;
                   });
}

template <class Block>
__device__ void HiddenBackward::run(Block& block) const {
  using detail::Factor;
  using detail::Quad;
  const HiddenBackward own = *this;
  const int piece = index_of(block);
  detail::multiply(block, Factor<false>{own.inputs, own.stride()}, own.of_weights.rows_of(piece),
                   Factor<false>{own.gradient, hidden_units}, own.of_weights.columns_of(piece),
                   {0, own.of_inputs.rows.count}, [&](int input, int unit, const Quad& quad) {
                     dense::pack_at(own.weight_gradient + row_at(input, hidden_units) + unit) =
                         quad;
                   });
  detail::multiply(block, Factor<true>{own.gradient, hidden_units}, own.of_inputs.rows_of(piece),
                   Factor<true>{own.weights, hidden_units}, own.of_inputs.columns_of(piece),
                   {0, hidden_units}, [&](int sample, int input, Quad quad) {
                     const std::ptrdiff_t at = row_at(sample, own.stride()) + input;
                     const Quad x = dense::pack_at(own.inputs + at);
#pragma unroll
                     for (int i = 0; i < 4; ++i) {
                       quad.at[i] *= 1 - x.at[i] * x.at[i];
                     }
                     dense::pack_at(own.input_gradient + at) = quad;
                   });
}

}  // namespace cagtp::kernels::scene
