#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/networks/network.hpp"

namespace cagtp::networks {
namespace {

using Values = std::vector<double>;

Values apply(const Layer& layer, std::span<const float> weights, const Values& inputs) {
  const auto biases = weights.subspan(layer.bias(0), layer.outputs);
  Values outputs(biases.begin(), biases.end());
  for (std::size_t input = 0; input < layer.inputs; ++input) {
    for (std::size_t output = 0; output < layer.outputs; ++output) {
      outputs[output] += inputs[input] * weights[layer.weight(input, output)];
    }
  }
  return outputs;
}

Values cube_cnn_features(const Architecture& architecture, std::span<const float> weights,
                         const std::vector<Values>& spectra) {
  const auto layers = architecture.layers();
  Values pooled(layers[1].inputs, -1);
  for (std::ptrdiff_t position = 0; position < architecture.positions(); ++position) {
    Values inputs;
    for (const Values& spectrum : spectra) {
      const auto first = spectrum.begin() + 2 * position;
      inputs.insert(inputs.end(), first, first + architecture.taps());
    }
    const Values responses = apply(layers[0], weights, inputs);
    for (std::size_t filter = 0; filter < responses.size(); ++filter) {
      double& largest = pooled[static_cast<std::size_t>(position / 2) * responses.size() + filter];
      largest = std::max(largest, std::tanh(responses[filter]));
    }
  }
  Values features = apply(layers[1], weights, pooled);
  for (double& feature : features) {
    feature = std::tanh(feature);
  }
  return features;
}

/// The channels of a pixel's nine neighbours, end to end.
Values neighbourhood(const std::vector<Values>& image, int side, int pixel) {
  const Values outside(Architecture::channels);
  Values values;
  for (int row = pixel / side - 1; row <= pixel / side + 1; ++row) {
    for (int column = pixel % side - 1; column <= pixel % side + 1; ++column) {
      const bool inside = row >= 0 && row < side && column >= 0 && column < side;
      const Values& channels = inside ? image[row * side + column] : outside;
      values.insert(values.end(), channels.begin(), channels.end());
    }
  }
  return values;
}

Values residual_features(const Architecture& architecture, std::span<const float> weights,
                         std::vector<Values> image) {
  const auto layers = architecture.layers();
  for (std::size_t layer = 0; layer + 1 < layers.size(); ++layer) {
    std::vector<Values> next;
    for (int pixel = 0; pixel < architecture.area(); ++pixel) {
      const Values& own = image[pixel];
      Values& channels = next.emplace_back(
          apply(layers[layer], weights,
                layer == 0 ? own : neighbourhood(image, architecture.window, pixel)));
      for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        channels[channel] = std::max(channels[channel] + (layer == 0 ? 0 : own[channel]), 0.0);
      }
    }
    image = std::move(next);
  }
  Values means(Architecture::channels);
  for (const Values& channels : image) {
    for (std::size_t channel = 0; channel < means.size(); ++channel) {
      means[channel] += channels[channel] / architecture.area();
    }
  }
  return means;
}

}  // namespace

Reference reference(const Architecture& architecture, std::span<const float> weights,
                    const Windows& windows, std::size_t window) {
  const auto area = static_cast<std::size_t>(architecture.area());
  std::vector<Values> spectra;
  for (const std::ptrdiff_t pixel : std::span{windows.pixels}.subspan(window * area, area)) {
    const auto first = windows.spectra.begin() + pixel * architecture.bands;
    spectra.emplace_back(first, first + architecture.bands);
  }
  Values features = architecture.model == Model::cube_cnn
                        ? cube_cnn_features(architecture, weights, spectra)
                        : residual_features(architecture, weights, std::move(spectra));
  Values scores = apply(architecture.layers().back(), weights, features);
  const double highest = std::ranges::max(scores);
  for (double& score : scores) {
    score = std::exp(score - highest);
  }
  const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
  for (double& score : scores) {
    score /= total;
  }
  return {std::move(features), std::move(scores)};
}

std::string verify(const Architecture& architecture, std::span<const float> weights,
                   const Windows& windows, const Prediction& prediction, std::size_t most) {
  // A GPU multiplies residual's values with 10 bits of mantissa.
  const double tolerance = architecture.model == Model::residual ? 2e-2 : 1e-3;
  const std::size_t count = prediction.classes.size();
  const std::size_t checks = std::min(most, count);
  for (std::size_t check = 0; check < checks; ++check) {
    const std::size_t window = (2 * check + 1) * count / (2 * checks);
    const Values expected = reference(architecture, weights, windows, window).probabilities;
    const auto best = std::ranges::max_element(expected);
    const std::size_t chosen = prediction.classes[window];
    const double confidence = prediction.confidence[window];
    const bool agrees = chosen < expected.size() && *best - expected[chosen] <= 2 * tolerance &&
                        std::abs(confidence - expected[chosen]) <= tolerance;
    if (!agrees) {
      return fmt::format(
          "The network gave a pixel its class number {} with probability {:.4f}, but in double "
          "precision it is number {} with {:.4f}.",
          chosen + 1, confidence, best - expected.begin() + 1, *best);
    }
  }
  return {};
}

}  // namespace cagtp::networks
