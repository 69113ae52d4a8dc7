#pragma once

#include <cstdint>

#include "kernels/scene/work.hpp"

/// The layers of the residual network. An activation has a row of channels for each pixel of each
/// window, and a layer is a product whose rows are gathered, so a window may have any size.
/// A gradient is laid out as its activation, and is that before the ReLU.
namespace cagtp::kernels::scene {

/// What a GPU task holds of the two factors of a product: three slices, of which two are arriving.
struct Slices {
  static constexpr int side = channels;
  static constexpr int depth = 32;
  static constexpr int count = 3;
  static constexpr int values = side * (depth + 4);
  float a[count][values];
  float b[count][values];
};

/// Finds a pixel's neighbours among square windows that lie end to end.
class Neighbours {
 public:
  Neighbours() = default;
  explicit Neighbours(int side) : side_{side}, inverse_{(1U << 31U) / side + 1} {}

  // A neighbour is numbered from 0 to 8. Rows are below 2²⁶, where `divided` is exact.

  /// Bit n says whether the pixel in that row has neighbour n inside its window.
  [[nodiscard]] CAGTP_HOST_DEVICE unsigned around(int row) const {
    const int line = divided(row);
    const int x = row - line * side_;
    const int y = line - divided(line) * side_;
    return (x > 0 ? 0777U : 0666U) & (x + 1 < side_ ? 0777U : 0333U) & (y > 0 ? 0777U : 0770U) &
           (y + 1 < side_ ? 0777U : 0077U);
  }
  [[nodiscard]] CAGTP_HOST_DEVICE bool has(int row, int neighbour) const {
    return (around(row) >> neighbour & 1U) != 0;
  }
  /// In rows.
  [[nodiscard]] CAGTP_HOST_DEVICE int distance(int neighbour) const {
    return neighbour - 4 + (neighbour / 3 - 1) * (side_ - 3);
  }

 private:
  [[nodiscard]] CAGTP_HOST_DEVICE int divided(int value) const {
    return static_cast<int>(std::uint64_t{static_cast<std::uint32_t>(value)} * inverse_ >> 31U);
  }

  int side_;
  std::uint32_t inverse_;
};

/// The 1 × 1 convolution from bands to channels.
struct Projection {
  static constexpr auto name = "projection";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(Slices);

  Spectra spectra;
  const float* weights;
  float* outputs;
  Split rows;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// A task sums the gradient of 64 bands' weights over one part of the rows.
struct ProjectionBackward {
  static constexpr auto name = "projection-backward";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(Slices);

  Spectra spectra;
  const float* gradient;
  float* weight_gradients;
  Split parts;

  [[nodiscard]] CAGTP_HOST_DEVICE Split bands() const { return {spectra.bands, Slices::side}; }
  [[nodiscard]] CAGTP_HOST_DEVICE int weight_count() const {
    return (spectra.bands + 1) * channels;
  }
  [[nodiscard]] int tasks() const { return parts.pieces() * bands().pieces(); }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

inline constexpr int residual_weights = (9 * channels + 1) * channels;

/// relu(x + a 3 × 3 convolution of x).
struct ResidualForward {
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(Slices);

  const float* inputs;
  const float* weights;
  float* outputs;
  Split rows;
  Neighbours neighbours;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// The first tasks each sum the gradient of one neighbour's weights over one part of the rows.
/// The others each pass the gradient of some rows back.
struct ResidualBackward {
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(Slices);

  const float* inputs;
  const float* weights;
  const float* gradient;
  float* input_gradient;
  float* weight_gradients;
  Split parts;
  Split rows;
  Neighbours neighbours;

  [[nodiscard]] CAGTP_HOST_DEVICE int weight_tasks() const { return 9 * parts.pieces(); }
  [[nodiscard]] int tasks() const { return weight_tasks() + rows.pieces(); }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// A kind for each of the three layers, so that a trace tells them apart.
template <int Number>
struct Residual : ResidualForward {
  static constexpr auto name = Number == 1   ? "residual-1"
                               : Number == 2 ? "residual-2"
                                             : "residual-3";
  static constexpr bool writes_host_memory = false;
};
template <int Number>
struct ResidualBack : ResidualBackward {
  static constexpr auto name = Number == 1   ? "residual-1-backward"
                               : Number == 2 ? "residual-2-backward"
                                             : "residual-3-backward";
  static constexpr bool writes_host_memory = false;
};

}  // namespace cagtp::kernels::scene

#if defined(__CUDACC__)
#include "kernels/scene/residual.cuh"
#endif
