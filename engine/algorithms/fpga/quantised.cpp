#include "engine/algorithms/fpga/quantised.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "engine/base/errors.hpp"

namespace cagtp::fpga {
namespace {

constexpr double largest = 127;
constexpr double sum_units = 128;
constexpr int largest_shift = 24;
constexpr double largest_bias = 1 << 30;  // the products add up to under 2²⁶

std::int8_t to_byte(double value) {
  return static_cast<std::int8_t>(std::lround(std::clamp(value, -largest, largest)));
}

/// Clipping a few outliers buys finer steps for all the rest; the least squared error decides.
double best_step(std::span<const float> samples) {
  double top = 0;
  for (const float sample : samples) {
    top = std::max<double>(top, std::abs(sample));
  }
  // Odd, so that it does not fall on the same bands of every spectrum.
  const std::size_t stride = samples.size() / 200'000 * 2 + 1;
  double best = 1 / largest;
  double least = std::numeric_limits<double>::infinity();
  for (int candidate = 0; candidate < 24 && top > 0; ++candidate) {
    const double step = top / largest * std::pow(0.85, candidate);
    double error = 0;
    for (std::size_t i = 0; i < samples.size(); i += stride) {
      const double difference = samples[i] - step * to_byte(samples[i] / step);
      error += difference * difference;
    }
    if (error < least) {
      least = error;
      best = step;
    }
  }
  return best;
}

/// How far one output's weights and bias can be scaled up and still fit.
double headroom(const networks::Layer& layer, std::span<const float> weights, std::size_t output,
                double input_step) {
  double top = 1e-30;
  for (std::size_t input = 0; input < layer.inputs; ++input) {
    top = std::max(top, std::abs(weights[layer.weight(input, output)]) * input_step);
  }
  return std::min(largest / top, largest_bias / (std::abs(weights[layer.bias(output)]) + 1e-30));
}

/// Each output's sum then counts units of 1 / scales[output].
IntegerLayer scaled(const networks::Layer& layer, std::span<const float> weights, double input_step,
                    const std::vector<double>& scales) {
  IntegerLayer result{.shifts = std::vector<std::uint8_t>(layer.outputs)};
  for (std::size_t at = 0; at < layer.inputs * layer.outputs; ++at) {
    result.weights.push_back(
        to_byte(weights[layer.first + at] * input_step * scales[at % layer.outputs]));
  }
  for (std::size_t output = 0; output < layer.outputs; ++output) {
    result.biases.push_back(
        static_cast<std::int32_t>(std::lround(weights[layer.bias(output)] * scales[output])));
  }
  return result;
}

/// Scales are powers of two times the table's, so that a shift takes the place of a multiplier.
IntegerLayer hidden_layer(const networks::Layer& layer, std::span<const float> weights,
                          double input_step) {
  std::vector<std::uint8_t> shifts;
  std::vector<double> scales;
  for (std::size_t output = 0; output < layer.outputs; ++output) {
    const int shift = std::ilogb(headroom(layer, weights, output, input_step) / sum_units);
    if (shift < 0) {
      throw InputError{
          "The model does not fit the accelerator's 8-bit weights: one step of an input may move a "
          "sum by at most 127/128. Train with scale=standard or scale=range."};
    }
    shifts.push_back(static_cast<std::uint8_t>(std::min(shift, largest_shift)));
    scales.push_back(std::ldexp(sum_units, shifts.back()));
  }
  IntegerLayer result = scaled(layer, weights, input_step, scales);
  result.shifts = std::move(shifts);
  return result;
}

/// Appends the layer's outputs for one vector.
void apply(const IntegerLayer& layer, const std::vector<std::int32_t>& inputs,
           std::vector<std::int32_t>& results) {
  const std::size_t outputs = layer.biases.size();
  std::vector<std::int32_t> sums = layer.biases;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const std::int32_t value = inputs[input];
    const std::int8_t* row = &layer.weights[input * outputs];
    for (std::size_t output = 0; output < outputs; ++output) {
      sums[output] += value * row[output];
    }
  }
  for (std::size_t output = 0; output < outputs; ++output) {
    results.push_back(sums[output] >> layer.shifts[output]);
  }
}

std::vector<std::int32_t> activate(const IntegerNetwork& network, std::vector<std::int32_t> sums) {
  constexpr int half = IntegerNetwork::tanh_entries / 2;
  for (std::int32_t& sum : sums) {
    sum = std::int32_t{network.tanh.at(std::clamp(sum, -half, half - 1) + half)};
  }
  return sums;
}

}  // namespace

void require_fit(const networks::Architecture& architecture) {
  if (architecture.model != networks::Model::cube_cnn) {
    throw InputError{"The accelerator is built for cube-cnn alone. Set model=cube-cnn."};
  }
  if (architecture.bands > max_bands) {
    throw InputError{
        fmt::format("The accelerator's weight memory holds {} bands at most, and the "
                    "model has {}. Use fewer, with drop-bands or components.",
                    max_bands, architecture.bands)};
  }
  if (architecture.classes > max_classes) {
    throw InputError{
        fmt::format("The accelerator scores {} classes at most, and the model has {}. Merge some "
                    "in the labels.",
                    max_classes, architecture.classes)};
  }
}

IntegerNetwork quantise(const networks::Architecture& architecture, std::span<const float> weights,
                        std::span<const float> samples) {
  require_fit(architecture);
  if (!std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); })) {
    throw InputError{"The model has weights that are not finite. Train it at a lower rate."};
  }
  const std::vector<networks::Layer> layers = architecture.layers();
  IntegerNetwork network{.architecture = architecture, .input_step = best_step(samples)};
  network.layers[0] = hidden_layer(layers[0], weights, network.input_step);
  network.layers[1] = hidden_layer(layers[1], weights, 1 / largest);

  // Scores are compared with each other, so they share one scale.
  double scale = largest_bias;
  for (std::size_t output = 0; output < layers[2].outputs; ++output) {
    scale = std::min(scale, headroom(layers[2], weights, output, 1 / largest));
  }
  network.layers[2] =
      scaled(layers[2], weights, 1 / largest, std::vector(layers[2].outputs, scale));
  network.score_step = 1 / scale;

  // A shift rounds down, so an entry holds the value in the middle of its interval.
  for (std::size_t entry = 0; entry < network.tanh.size(); ++entry) {
    const double middle = static_cast<double>(entry) + 0.5 - IntegerNetwork::tanh_entries / 2.0;
    network.tanh[entry] = to_byte(largest * std::tanh(middle / sum_units));
  }
  return network;
}

Pixel quantise_window(const IntegerNetwork& network, const networks::Windows& windows,
                      std::size_t window) {
  const auto bands = static_cast<std::size_t>(network.architecture.bands);
  Pixel pixel(bands * neighbours);
  for (std::size_t n = 0; n < neighbours; ++n) {
    const float* spectrum = &windows.spectra[windows.pixels[window * neighbours + n] * bands];
    for (std::size_t band = 0; band < bands; ++band) {
      pixel[band * neighbours + n] = to_byte(spectrum[band] / network.input_step);
    }
  }
  return pixel;
}

Activations evaluate(const IntegerNetwork& network, const Pixel& pixel) {
  constexpr std::size_t filters = networks::Architecture::filters;
  const auto taps = static_cast<std::size_t>(network.architecture.taps());
  const auto positions = static_cast<std::size_t>(network.architecture.positions());
  Activations all;
  std::vector<std::int32_t> inputs(neighbours * taps);
  for (std::size_t position = 0; position < positions; ++position) {
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      inputs[at] = std::int32_t{pixel[(2 * position + at % taps) * neighbours + at / taps]};
    }
    apply(network.layers[0], inputs, all.filtered);
  }
  all.activated = activate(network, all.filtered);
  for (std::size_t position = 0; position < positions; position += 2) {
    const std::size_t other = std::min(position + 1, positions - 1);
    for (std::size_t filter = 0; filter < filters; ++filter) {
      all.pooled.push_back(std::max(all.activated[position * filters + filter],
                                    all.activated[other * filters + filter]));
    }
  }
  apply(network.layers[1], all.pooled, all.summed);
  all.features = activate(network, all.summed);
  apply(network.layers[2], all.features, all.scores);
  return all;
}

}  // namespace cagtp::fpga
