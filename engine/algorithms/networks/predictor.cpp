#include <algorithm>

#include "engine/algorithms/networks/layers.hpp"
#include "engine/algorithms/networks/network.hpp"
#include "engine/harness/buffers.hpp"

namespace cagtp::networks {
namespace {

using namespace kernels::scene;

/// Windows go through the layers in lots, whose activations stay in the device's cache. A lot has
/// enough work for each task that dispatching it costs little.
int windows_a_lot(const Device& device, const Architecture& architecture) {
  const int tasks = tasks_a_batch(device);
  if (architecture.model == Model::cube_cnn) {
    return tasks * (device.has_gpu() ? 32 : 48);
  }
  return std::max(tasks * 512 / architecture.area(), 1);
}

}  // namespace

struct Predictor::State {
  Device device;
  Architecture architecture;
  std::size_t features_each;
  Buffer<float> weights = weight_buffer(device, architecture);
  int lot = windows_a_lot(device, architecture);
  std::unique_ptr<Layers> layers = make_layers(device, architecture, weights.data(), lot, false);
  std::size_t count = 0;
  Buffer<float> spectra = {};
  Buffer<std::uint32_t> pixels = {};
  Buffer<std::uint16_t> classes = {};
  Buffer<float> confidence = {};
  Buffer<float> features = {};
  Chain chain = {};
};

Predictor::Predictor(const Device& device, const Architecture& architecture, bool with_features)
    : state_{new State{device, architecture,
                       static_cast<std::size_t>(with_features ? architecture.features() : 0)}} {}

Predictor::~Predictor() = default;

void Predictor::set_weights(std::span<const float> weights) {
  write_weights(state_->weights, state_->architecture, weights);
}

void Predictor::load(const Windows& windows) {
  State& state = *state_;
  const Architecture& architecture = state.architecture;
  const std::size_t count = count_windows(architecture, windows);
  // Until all has been loaded, nothing is: the old plan may point into a buffer that has grown.
  state.count = 0;
  state.chain = {};
  write_spectra(state.device, state.spectra, architecture.bands, windows.spectra);
  ensure_size(state.device, state.pixels, windows.pixels.size());
  ensure_size(state.device, state.classes, count);
  ensure_size(state.device, state.confidence, count);
  ensure_size(state.device, state.features, count * state.features_each);
  state.pixels.write(windows.pixels);
  const auto lot = static_cast<std::size_t>(state.lot);
  for (std::size_t first = 0; first < count; first += lot) {
    const Spectra spectra{state.spectra.data(), state.pixels.data() + first * architecture.area(),
                          architecture.bands};
    const Head head =
        state.layers->forward(state.chain, spectra, static_cast<int>(std::min(lot, count - first)));
    state.chain.then(head.samples.pieces(),
                     Softmax{head, state.classes.data() + first, state.confidence.data() + first,
                             state.features.data() + first * state.features_each});
  }
  state.count = count;
}

Prediction Predictor::predict(Executor& executor) {
  const std::size_t count = state_->count;
  if (count == 0) {
    return {};
  }
  executor.run(state_->chain.plan);
  return {part_of(state_->classes, 0, count), part_of(state_->confidence, 0, count),
          part_of(state_->features, 0, count * state_->features_each)};
}

std::size_t Predictor::tasks() const { return state_->chain.plan.tasks(); }

}  // namespace cagtp::networks
