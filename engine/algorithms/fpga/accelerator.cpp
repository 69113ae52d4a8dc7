#include "engine/algorithms/fpga/accelerator.hpp"

#include <deque>

#include <fmt/core.h>

#include "engine/base/errors.hpp"

namespace cagtp::fpga {
namespace {

enum Part : std::uint8_t { shape, weight, bias, shift, tanh_entry };

constexpr std::size_t stages = stage_names.size();
constexpr std::size_t convolution = 1;
constexpr std::size_t dense = 4;
constexpr std::size_t scores = 6;

/// Many times what the narrowest accelerator takes over the largest pixel.
constexpr std::uint64_t most_cycles_a_pixel = 5'000'000;

/// Sorts what the stages send, each at its own pace, into pixels.
class Collector {
 public:
  explicit Collector(const networks::Architecture& architecture) {
    constexpr int filters = networks::Architecture::filters;
    constexpr int hidden = networks::Architecture::hidden_units;
    const int filtered = architecture.positions() * filters;
    a_pixel_ = {0, filtered, filtered, architecture.pooled() * filters, hidden, hidden, 0};
  }

  void add(const Outputs& outputs) {
    for (std::size_t stage = 1; stage < stages; ++stage) {
      if ((outputs.sends >> stage & 1U) != 0) {
        sent_[stage].push_back(outputs.values[stage]);
      }
    }
  }

  /// When the last stage has ended a pixel.
  Activations take() {
    a_pixel_[scores] = static_cast<int>(sent_[scores].size());
    return {take(1), take(2), take(3), take(4), take(5), take(6)};
  }

 private:
  std::vector<std::int32_t> take(std::size_t stage) {
    std::vector<std::int32_t>& sent = sent_[stage];
    const auto end = sent.begin() + std::min<std::ptrdiff_t>(a_pixel_[stage], std::ssize(sent));
    std::vector<std::int32_t> taken{sent.begin(), end};
    sent.erase(sent.begin(), end);
    return taken;
  }

  std::array<int, stages> a_pixel_;
  std::array<std::vector<std::int32_t>, stages> sent_;
};

}  // namespace

Accelerator::Accelerator(Width width) : width_{width}, circuit_{make_circuit(width)} {
  circuit_->cycle({.reset = true});
}

void Accelerator::send(std::uint64_t part, std::uint64_t layer, std::uint64_t unit,
                       std::uint64_t address, std::int64_t value) {
  circuit_->cycle({.model_valid = true,
                   .model = part << 60U | layer << 56U | unit << 48U | address << 32U |
                            static_cast<std::uint32_t>(value)});
}

void Accelerator::load_layer(const IntegerLayer& layer, std::uint64_t number, std::size_t inputs,
                             std::size_t lanes) {
  const std::size_t outputs = layer.biases.size();
  const std::size_t words = layer.weights.size() / outputs / inputs;
  for (std::size_t output = 0; output < outputs; ++output) {
    for (std::size_t input = 0; input < words * inputs; ++input) {
      send(weight, number, output % lanes * inputs + input / words,
           input % words * (outputs / lanes) + output / lanes,
           layer.weights[input * outputs + output]);
    }
    send(bias, number, 0, output, layer.biases[output]);
    send(shift, number, 0, output, layer.shifts[output]);
  }
}

void Accelerator::load(const IntegerNetwork& network) {
  architecture_ = network.architecture;
  require_fit(architecture_);
  send(shape, 0, 0, 0,
       (architecture_.taps() - 1) << 16 | (architecture_.positions() - 1) << 8 |
           (architecture_.classes - 1));
  load_layer(network.layers[0], 0, neighbours, static_cast<std::size_t>(width_.filter_lanes));
  load_layer(network.layers[1], 1, 1, static_cast<std::size_t>(width_.dense_lanes));
  load_layer(network.layers[2], 2, 1, 1);
  for (std::size_t entry = 0; entry < network.tanh.size(); ++entry) {
    send(tanh_entry, 0, 0, entry, network.tanh[entry]);
  }
}

void Accelerator::stream(std::size_t count, const Host& host) {
  Collector collector{architecture_};
  std::deque<Pixel> inside;
  std::size_t entered = 0;
  int band = 0;
  Inputs inputs;
  std::uint64_t deadline = usage_.cycles + most_cycles_a_pixel;
  for (std::size_t left = 0; left < count;) {
    // AXI lets no sender take back what it has offered.
    if (!inputs.band_valid && entered < count && (!host.offers || host.offers())) {
      if (band == 0) {
        inside.push_back(host.pixel(entered));
      }
      inputs.band_valid = true;
      inputs.band = &inside.back()[static_cast<std::size_t>(band) * neighbours];
      inputs.band_last = band + 1 == architecture_.bands;
    }
    inputs.score_ready = !host.takes || host.takes();
    const Outputs outputs = circuit_->cycle(inputs);

    if (inputs.band_valid && outputs.band_ready) {
      entered += inputs.band_last ? 1 : 0;
      band = inputs.band_last ? 0 : band + 1;
      inputs = {};
    }
    collector.add(outputs);
    for (std::size_t stage = 0; stage < stages; ++stage) {
      usage_.working[stage] += outputs.works >> stage & 1U;
      usage_.stalled[stage] += outputs.stalls >> stage & 1U;
    }
    if (host.watch) {
      host.watch(usage_.cycles, outputs);
    }
    ++usage_.cycles;
    if ((outputs.sends >> scores & 1U) != 0 && outputs.score_last && !inside.empty()) {
      ++usage_.pixels;
      host.done(left++, inside.front(), collector.take());
      inside.pop_front();
      deadline = usage_.cycles + most_cycles_a_pixel;
    } else if (usage_.cycles > deadline) {
      throw Error{fmt::format("The simulated accelerator has hung at pixel {}.", usage_.pixels)};
    }
  }
}

double Accelerator::busy_share() const {
  const auto of = [&](std::size_t stage) { return static_cast<double>(usage_.working[stage]); };
  return (of(convolution) * neighbours * width_.filter_lanes + of(dense) * width_.dense_lanes +
          of(scores)) /
         (static_cast<double>(usage_.cycles) * width_.multipliers());
}

}  // namespace cagtp::fpga
