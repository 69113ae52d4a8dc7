#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/algorithms/networks/architecture.hpp"

/// cube-cnn in 8-bit integers, as the accelerator in kernels/fpga/ computes it.
namespace cagtp::fpga {

inline constexpr int max_bands = 426;
inline constexpr int max_classes = 64;
inline constexpr std::size_t neighbours = 9;

/// Throws InputError, naming the limit, unless the accelerator can hold such a network.
void require_fit(const networks::Architecture& architecture);

/// output = (Σ weight × input + bias) >> shift, which never overflows 32 bits.
struct IntegerLayer {
  std::vector<std::int8_t> weights;  // [input][output], inputs numbered as in the float network
  std::vector<std::int32_t> biases;
  std::vector<std::uint8_t> shifts;
};

/// A hidden layer's output counts 128ths, and tanh's 127ths.
struct IntegerNetwork {
  static constexpr int tanh_entries = 1024;  // from -4 to 4

  networks::Architecture architecture;
  std::array<IntegerLayer, 3> layers;
  std::array<std::int8_t, tanh_entries> tanh;
  double input_step = 1;  // what 1 stands for in an input
  double score_step = 1;  // and in a class's score
};

/// The input's range is the one that best represents `samples`, which are preprocessed spectra.
/// Throws InputError if the network does not fit.
IntegerNetwork quantise(const networks::Architecture& architecture, std::span<const float> weights,
                        std::span<const float> samples);

/// One window as it is streamed: [band][neighbour].
using Pixel = std::vector<std::int8_t>;
Pixel quantise_window(const IntegerNetwork& network, const networks::Windows& windows,
                      std::size_t window);

/// What each stage after the band window gives for one pixel, in the order in which it does.
struct Activations {
  std::vector<std::int32_t> filtered;   // [position][filter]
  std::vector<std::int32_t> activated;  // the same after tanh
  std::vector<std::int32_t> pooled;
  std::vector<std::int32_t> summed;  // by the dense layer
  std::vector<std::int32_t> features;
  std::vector<std::int32_t> scores;
  bool operator==(const Activations&) const = default;
};

/// The reference that the hardware must equal bit for bit.
Activations evaluate(const IntegerNetwork& network, const Pixel& pixel);

}  // namespace cagtp::fpga
