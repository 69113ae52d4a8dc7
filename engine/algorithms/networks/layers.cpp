#include "engine/algorithms/networks/layers.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/harness/buffers.hpp"
#include "kernels/scene/cube_cnn.hpp"
#include "kernels/scene/residual.hpp"

namespace cagtp::networks {
namespace {

using namespace kernels::scene;

static_assert(Architecture::filters == Filters::count &&
              Architecture::most_taps == Filters::most_taps &&
              Architecture::hidden_units == hidden_units && Architecture::channels == channels &&
              max_classes == Head::max_classes);

std::size_t product(int a, int b) {
  return static_cast<std::size_t>(a) * static_cast<std::size_t>(b);
}

int quads_of(std::size_t values) { return divide_up(static_cast<int>(values), 4); }

/// What both networks' layers know.
class Common : public Layers {
 protected:
  Common(const Device& device, const Architecture& architecture, const float* weights, int samples)
      : architecture_{architecture},
        layers_{architecture.layers()},
        gpu_{device.has_gpu()},
        tasks_{tasks_a_batch(device)},
        most_samples_{samples},
        weights_{weights} {}

  [[nodiscard]] const float* weights(std::size_t layer) const {
    return weights_ + layers_[layer].first;
  }

  [[nodiscard]] Head head(const float* inputs, int samples, int parts) const {
    return {.inputs = inputs,
            .weights = weights(layers_.size() - 1),
            .samples = split(samples, tasks_),
            .parts = parts,
            .features = architecture_.features(),
            .classes = architecture_.classes,
            .means = architecture_.model == Model::residual};
  }

  Architecture architecture_;
  std::vector<Layer> layers_;
  bool gpu_;
  int tasks_;
  int most_samples_;

 private:
  const float* weights_;
};

class CubeLayers final : public Common {
 public:
  CubeLayers(const Device& device, const Architecture& architecture, const float* weights,
             int samples, bool for_training)
      : Common{device, architecture, weights, samples},
        inputs_{static_cast<int>(layers_[1].inputs)},
        parts_{split(inputs_ + 1, std::max(tasks_ / hidden_pieces(samples).count(), 1), 4)},
        pooled_{device, product(samples, inputs_ + 4)},
        winners_{device, pooled_.size()},
        sums_{device, product(samples, parts_.pieces() * hidden_units)} {
    if (for_training) {
      hidden_gradient_ = {device, product(samples, hidden_units)};
      pooled_gradient_ = {device, pooled_.size()};
    }
  }

  Head forward(Chain& chain, const Spectra& spectra, int samples) override {
    const Convolution convolution{filters(spectra, samples), weights(0)};
    chain.then(convolution.filters.samples.pieces(), convolution);
    const Hidden hidden{pooled_.data(), weights(1), sums_.data(), hidden_pieces(samples), parts_};
    chain.then(hidden.tasks(), hidden);
    return head(sums_.data(), samples, parts_.pieces());
  }

  [[nodiscard]] float* last_gradient() const override { return hidden_gradient_.data(); }

  std::vector<Buffer<float>> backward(const Device& device, Chain& chain,
                                      const Spectra& spectra) override {
    const Filters own = filters(spectra, most_samples_);
    std::vector<Buffer<float>> parts;
    parts.push_back(gradient_parts(device, layers_[0], own.samples.pieces()));
    parts.push_back(gradient_parts(device, layers_[1], 1));
    const Pieces by_input = pieces(inputs_, most_samples_);
    const HiddenBackward hidden{.inputs = pooled_.data(),
                                .weights = weights(1),
                                .gradient = hidden_gradient_.data(),
                                .input_gradient = pooled_gradient_.data(),
                                .weight_gradient = parts[1].data(),
                                .of_inputs = {by_input.columns, by_input.rows},
                                .of_weights = pieces(inputs_ + 1, hidden_units)};
    chain.then(hidden.tasks(), hidden);
    chain.then(own.samples.pieces(),
               ConvolutionBackward{own, pooled_gradient_.data(), parts[0].data()});
    return parts;
  }

 private:
  [[nodiscard]] Filters filters(const Spectra& spectra, int samples) const {
    return {spectra,
            pooled_.data(),
            winners_.data(),
            split(samples, tasks_),
            architecture_.taps(),
            architecture_.positions()};
  }

  /// Whole tiles on a GPU. A CPU does best with whole rows.
  [[nodiscard]] Pieces pieces(int rows, int columns) const {
    if (!gpu_) {
      return {split(rows, tasks_, 12), {columns, columns}};
    }
    const Split across = split(columns, tasks_, FactorTiles::side);
    return {split(rows, tasks_ / across.pieces(), FactorTiles::side), across};
  }

  /// A CPU task takes many samples, since it reads its part of the weights once for all of them.
  [[nodiscard]] Pieces hidden_pieces(int samples) const {
    return gpu_ ? pieces(samples, hidden_units)
                : Pieces{split(samples, divide_up(samples, 120)), {hidden_units, hidden_units}};
  }

  int inputs_;
  Split parts_;
  Buffer<float> pooled_;
  Buffer<std::uint8_t> winners_;
  Buffer<float> sums_;
  Buffer<float> hidden_gradient_;
  Buffer<float> pooled_gradient_;
};

class ResidualLayers final : public Common {
 public:
  ResidualLayers(const Device& device, const Architecture& architecture, const float* weights,
                 int samples, bool for_training)
      : Common{device, architecture, weights, samples}, neighbours_{architecture.window} {
    const int count = samples * architecture.area();
    // Inference needs only a layer's inputs and outputs.
    for (int i = 0; i < (for_training ? 4 : 2); ++i) {
      activations_.emplace_back(device, product(count, channels));
    }
    for (auto& gradient : gradients_) {
      gradient = {device, for_training ? product(count, channels) : 0};
    }
  }

  Head forward(Chain& chain, const Spectra& spectra, int samples) override {
    const Split own = rows(samples * architecture_.area(), tasks_);
    const auto layer = [&](std::size_t number) {
      return ResidualForward{activation(number - 1), weights(number), activation(number), own,
                             neighbours_};
    };
    chain.then(own.pieces(), Projection{spectra, weights(0), activation(0), own});
    chain.then(own.pieces(), Residual<1>{layer(1)});
    chain.then(own.pieces(), Residual<2>{layer(2)});
    chain.then(own.pieces(), Residual<3>{layer(3)});
    return head(activation(3), samples, architecture_.area());
  }

  [[nodiscard]] float* last_gradient() const override { return gradient(3); }

  std::vector<Buffer<float>> backward(const Device& device, Chain& chain,
                                      const Spectra& spectra) override {
    const int count = most_samples_ * architecture_.area();
    // A layer's two gradients are equal work. On a GPU they share the SMs in one wave.
    const Split own_rows = rows(count, gpu_ ? std::max(tasks_ * 3 / 5, 1) : tasks_);
    const int spare = gpu_ ? tasks_ - own_rows.pieces() : tasks_;
    const Split residual_parts = split(count, std::max(spare / 9, 1), Slices::depth);
    const int band_pieces = divide_up(architecture_.bands, Slices::side);
    const Split projection_parts =
        split(count, std::clamp(tasks_ / band_pieces, 1, 32), Slices::depth);
    std::vector<Buffer<float>> parts;
    parts.push_back(gradient_parts(device, layers_[0], projection_parts.pieces()));
    for (std::size_t number = 1; number <= 3; ++number) {
      parts.push_back(gradient_parts(device, layers_[number], residual_parts.pieces()));
    }
    const auto layer = [&](std::size_t number) {
      return ResidualBackward{.inputs = activation(number - 1),
                              .weights = weights(number),
                              .gradient = gradient(number),
                              .input_gradient = gradient(number - 1),
                              .weight_gradients = parts[number].data(),
                              .parts = residual_parts,
                              .rows = own_rows,
                              .neighbours = neighbours_};
    };
    const int tasks = layer(3).tasks();
    chain.then(tasks, ResidualBack<3>{layer(3)});
    chain.then(tasks, ResidualBack<2>{layer(2)});
    chain.then(tasks, ResidualBack<1>{layer(1)});
    const ProjectionBackward projection{spectra, gradient(0), parts[0].data(), projection_parts};
    chain.then(projection.tasks(), projection);
    return parts;
  }

 private:
  /// Whole tiles on a GPU. A CPU task's rows should fit its second cache.
  [[nodiscard]] Split rows(int count, int pieces) const {
    return gpu_ ? split(count, pieces, Slices::side)
                : split(count, round_up(divide_up(count, 700), pieces));
  }
  [[nodiscard]] float* activation(std::size_t layer) const {
    return activations_[layer % activations_.size()].data();
  }
  [[nodiscard]] float* gradient(std::size_t layer) const { return gradients_[layer % 2].data(); }

  Neighbours neighbours_;
  std::vector<Buffer<float>> activations_;
  std::array<Buffer<float>, 2> gradients_;
};

}  // namespace

Split split(int count, int pieces, int unit) {
  return {count, round_up(divide_up(count, pieces), unit)};
}

int tasks_a_batch(const Device& device) { return device.sms() * (device.has_gpu() ? 1 : 2); }

std::unique_ptr<Layers> make_layers(const Device& device, const Architecture& architecture,
                                    const float* weights, int most_samples, bool for_training) {
  if (architecture.model == Model::cube_cnn) {
    return std::make_unique<CubeLayers>(device, architecture, weights, most_samples, for_training);
  }
  return std::make_unique<ResidualLayers>(device, architecture, weights, most_samples,
                                          for_training);
}

Gradient gradient_of(const Layer& layer, const Buffer<float>& parts) {
  const int quads = quads_of(layer.size());
  return {parts.data(), static_cast<int>(parts.size() / product(quads, 4)), quads_of(layer.first),
          quads};
}

Buffer<float> gradient_parts(const Device& device, const Layer& layer, int parts) {
  return {device, product(parts, 4 * quads_of(layer.size()))};
}

Buffer<float> weight_buffer(const Device& device, const Architecture& architecture) {
  architecture.validate();
  return {device, product(quads_of(architecture.weight_count()), 4)};
}

void write_weights(Buffer<float>& to, const Architecture& architecture,
                   std::span<const float> weights) {
  if (weights.size() != architecture.weight_count()) {
    throw InputError{fmt::format("A network for {} bands and {} classes has {} weights, not {}.",
                                 architecture.bands, architecture.classes,
                                 architecture.weight_count(), weights.size())};
  }
  to.write(weights);
}

std::size_t count_windows(const Architecture& architecture, const Windows& windows) {
  const auto area = static_cast<std::size_t>(architecture.area());
  const auto bands = static_cast<std::size_t>(architecture.bands);
  if (windows.spectra.size() % bands != 0 || windows.pixels.size() % area != 0) {
    throw InputError{fmt::format("The windows are not of {} pixels with {} bands.", area, bands)};
  }
  const std::size_t spectra = windows.spectra.size() / bands;
  if (!windows.pixels.empty() && std::ranges::max(windows.pixels) >= spectra) {
    throw InputError{fmt::format("A window names a spectrum beyond the {} given.", spectra)};
  }
  return windows.pixels.size() / area;
}

void write_spectra(const Device& device, Buffer<float>& to, int bands,
                   std::span<const float> spectra) {
  const auto width = static_cast<std::size_t>(bands);
  const auto stride = static_cast<std::size_t>(round_up(bands, 4));
  const std::size_t count = spectra.size() / width;
  ensure_size(device, to, count * stride);
  if (stride == width) {
    to.write(spectra);
    return;
  }
  const std::size_t lot = std::min(count, (std::size_t{1} << 20U) / stride);
  std::vector<float> padded(lot * stride);
  for (std::size_t first = 0; first < count; first += lot) {
    const std::size_t size = std::min(lot, count - first);
    for (std::size_t i = 0; i < size; ++i) {
      std::ranges::copy(spectra.subspan((first + i) * width, width), &padded[i * stride]);
    }
    to.write(std::span{padded}.first(size * stride), first * stride);
  }
}

}  // namespace cagtp::networks
