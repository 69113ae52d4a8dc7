#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace cagtp::networks {

enum class Model : std::uint8_t { cube_cnn, residual };

inline constexpr int max_bands = 8192;
inline constexpr int max_classes = 1024;
inline constexpr int max_window = 31;

/// One layer's place in the flat weights: a row of `outputs` values for each input, and then a row
/// of biases.
struct Layer {
  std::size_t first = 0;
  std::size_t inputs = 0;
  std::size_t outputs = 0;

  [[nodiscard]] std::size_t weight(std::size_t input, std::size_t output) const {
    return first + input * outputs + output;
  }
  [[nodiscard]] std::size_t bias(std::size_t output) const { return weight(inputs, output); }
  [[nodiscard]] std::size_t size() const { return (inputs + 1) * outputs; }
};

/// A network's shape. Neighbours, of a window or of a 3 × 3 kernel, are numbered row by row.
///
/// cube_cnn has three layers:
///   0  20 filters. Input neighbour × taps() + tap reads band 2 × position + tap of that neighbour.
///      Then tanh, and the larger of positions 2p and 2p + 1 (an odd last one stands alone).
///   1  100 tanh units, the features. Input p × 20 + filter is that filter's pooled value p.
///   2  the classes, before softmax.
///
/// residual has five:
///   0    64 channels at each pixel of the window: relu(W spectrum + b). An input is a band.
///   1-3  x ← relu(x + W ∗ x + b), with zeros outside the window. Input neighbour × 64 + channel.
///   4    the classes, before softmax, from the features: each channel's mean over the window.
struct Architecture {
  static constexpr int filters = 20;
  static constexpr int most_taps = 19;
  static constexpr int hidden_units = 100;
  static constexpr int channels = 64;

  Model model = Model::residual;
  int bands = 0;
  int classes = 0;
  int window = 7;  // odd; 3 for cube_cnn

  /// Throws InputError if a size is out of range.
  void validate() const;

  [[nodiscard]] std::vector<Layer> layers() const;
  [[nodiscard]] std::size_t weight_count() const;
  [[nodiscard]] int area() const { return window * window; }
  [[nodiscard]] int features() const { return model == Model::cube_cnn ? hidden_units : channels; }

  // Of cube_cnn's filters, which are as long as the spectrum where that has under 19 bands.
  [[nodiscard]] int taps() const { return std::min(bands, most_taps); }
  [[nodiscard]] int positions() const { return (bands - taps()) / 2 + 1; }
  [[nodiscard]] int pooled() const { return (positions() + 1) / 2; }

  bool operator==(const Architecture&) const = default;
};

/// Uniform within ±1/√inputs, as PyTorch draws them. The same on every machine.
std::vector<float> initial_weights(const Architecture& architecture, std::uint64_t seed);

/// The windows around some pixels. Windows that overlap may share spectra, so this holds a strip of
/// a scene as well as the surroundings of scattered training pixels.
struct Windows {
  std::vector<float> spectra;         // [spectrum][band]: preprocessed, and finite
  std::vector<std::uint32_t> pixels;  // [window][neighbour]: which spectrum lies there
};

/// Where a row or column lies if a scene of that `size` is mirrored about its edge pixels.
std::size_t mirrored(std::ptrdiff_t at, std::size_t size);

/// Appends to `pixels` the window around one pixel of an image whose spectra lie row by row.
void append_window(std::vector<std::uint32_t>& pixels, int window, std::size_t rows,
                   std::size_t columns, std::size_t row, std::size_t column);

}  // namespace cagtp::networks
