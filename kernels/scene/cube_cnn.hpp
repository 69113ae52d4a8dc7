#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/scene/work.hpp"

/// The layers of Cube-CNN, in FP32 throughout.
namespace cagtp::kernels::scene {

/// The filters of 3 × 3 pixels by `taps` bands, at every second band, and what they give.
struct Filters {
  static constexpr int count = 20;
  static constexpr int most_taps = 19;
  /// A GPU task holds the bands under this many pooled values at a time.
  static constexpr int tile_pooled = 48;
  static constexpr int tile_bands = 4 * tile_pooled + 20;

  Spectra spectra;
  /// [sample][pooled value][filter], then 1, 0, 0, 0: the input that the next layer's biases weigh.
  float* outputs;
  std::uint8_t* winners;  // laid out as `outputs`: which of its two positions a value came from
  Split samples;
  int taps;
  int positions;

  [[nodiscard]] CAGTP_HOST_DEVICE int pooled() const { return (positions + 1) / 2; }
  [[nodiscard]] CAGTP_HOST_DEVICE int stride() const { return pooled() * count + 4; }
  [[nodiscard]] CAGTP_HOST_DEVICE int weight_count() const { return (9 * taps + 1) * count; }
};

/// The filters, tanh and pooling.
struct Convolution {
  static constexpr auto name = "convolution";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;

  struct Shared {
    float weights[9][Filters::most_taps][Filters::count];
    float spectra[9][Filters::tile_bands];
  };
  static constexpr int shared_bytes = sizeof(Shared);

  Filters filters;
  const float* weights;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

struct ConvolutionBackward {
  static constexpr auto name = "convolution-backward";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;

  struct Shared {
    float spectra[9][Filters::tile_bands];
    float gradient[Filters::tile_pooled * Filters::count];
    std::uint8_t winners[Filters::tile_pooled * Filters::count];
  };
  static constexpr int shared_bytes = sizeof(Shared);

  Filters filters;
  const float* gradient;    // laid out as the outputs, before tanh
  float* weight_gradients;  // one part per task

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// A matrix in pieces, numbered row by row. Pieces begin at multiples of four.
struct Pieces {
  Split rows;
  Split columns;

  [[nodiscard]] CAGTP_HOST_DEVICE int count() const { return rows.pieces() * columns.pieces(); }
  /// Empty past the last piece.
  [[nodiscard]] CAGTP_HOST_DEVICE Range rows_of(int piece) const {
    return rows[piece / columns.pieces()];
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Range columns_of(int piece) const {
    return columns[piece % columns.pieces()];
  }
};

/// What a GPU task holds of the two factors of an FP32 product, as [k][line].
struct FactorTiles {
  static constexpr int side = 32;
  static constexpr int depth = 128;
  float a[depth][side + 4];
  float b[depth][side + 4];
};

/// The hidden layer before its tanh. A batch has too few outputs to fill a GPU, so the sum over the
/// inputs is cut into parts too, which the softmax task adds up.
struct Hidden {
  static constexpr auto name = "hidden";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(FactorTiles);

  const float* inputs;  // the filters' outputs
  const float* weights;
  float* sums;     // [sample][part][unit]
  Pieces outputs;  // samples by units
  Split parts;     // of the inputs and the 1 that follows them

  [[nodiscard]] int tasks() const { return outputs.count() * parts.pieces(); }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// Task n makes piece n of both gradients.
struct HiddenBackward {
  static constexpr auto name = "hidden-backward";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(FactorTiles);

  const float* inputs;
  const float* weights;
  const float* gradient;  // [sample][unit], before tanh
  float* input_gradient;  // laid out as the inputs, before their tanh
  float* weight_gradient;
  Pieces of_inputs;   // samples by inputs
  Pieces of_weights;  // inputs and the bias by units

  [[nodiscard]] CAGTP_HOST_DEVICE int stride() const { return of_inputs.columns.count + 4; }
  [[nodiscard]] int tasks() const { return std::max(of_inputs.count(), of_weights.count()); }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::scene

#if defined(__CUDACC__)
#include "kernels/scene/cube_cnn.cuh"
#endif
