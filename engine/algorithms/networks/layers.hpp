#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/algorithms/networks/architecture.hpp"
#include "engine/runtime/plan.hpp"
#include "kernels/scene/adamw.hpp"

namespace cagtp::networks {

/// A plan whose batches each follow the one before.
class Chain {
 public:
  template <Task T>
  void then(int tasks, const T& task) {
    last_ = plan.add(static_cast<std::size_t>(tasks), task,
                     {.after = last_ ? std::vector{*last_} : std::vector<Step>{}});
  }

  Plan plan;

 private:
  std::optional<Step> last_;
};

/// `count` things in at most `pieces` pieces, each a multiple of `unit`.
kernels::scene::Split split(int count, int pieces, int unit = 1);

/// How many tasks a batch should have: one per SM, or a few for each worker of a CPU, whose cores
/// differ in what else they have to do.
int tasks_a_batch(const Device& device);

/// A network's layers up to the last, with their activations for `most_samples` windows.
class Layers {
 public:
  virtual ~Layers() = default;

  /// Adds their batches, and returns the last layer's view of what they give.
  virtual kernels::scene::Head forward(Chain& chain, const kernels::scene::Spectra& spectra,
                                       int samples) = 0;

  // The rest is for layers that were made for training, and takes `most_samples` windows.

  /// Where the last layer is to leave the gradient of its inputs.
  [[nodiscard]] virtual float* last_gradient() const = 0;

  /// Adds their batches, once. Returns, by layer, the parts of its weights' gradient.
  virtual std::vector<Buffer<float>> backward(const Device& device, Chain& chain,
                                              const kernels::scene::Spectra& spectra) = 0;
};

std::unique_ptr<Layers> make_layers(const Device& device, const Architecture& architecture,
                                    const float* weights, int most_samples, bool for_training);

kernels::scene::Gradient gradient_of(const Layer& layer, const Buffer<float>& parts);

/// Room for that many parts of a layer's gradient.
Buffer<float> gradient_parts(const Device& device, const Layer& layer, int parts);

/// The weights' room on a device, in whole quads.
Buffer<float> weight_buffer(const Device& device, const Architecture& architecture);

/// Both throw InputError if what is given does not fit the architecture.
void write_weights(Buffer<float>& to, const Architecture& architecture,
                   std::span<const float> weights);
std::size_t count_windows(const Architecture& architecture, const Windows& windows);

/// Copies spectra to the device, padded as tasks want them. The buffer grows if it must.
void write_spectra(const Device& device, Buffer<float>& to, int bands,
                   std::span<const float> spectra);

}  // namespace cagtp::networks
