#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "engine/algorithms/fpga/circuit.hpp"
#include "engine/algorithms/fpga/quantised.hpp"

namespace cagtp::fpga {

/// Over all pixels streamed so far. Loading the model is not counted.
struct Usage {
  std::uint64_t pixels = 0;
  std::uint64_t cycles = 0;
  std::array<std::uint64_t, stage_names.size()> working = {};  // cycles
  std::array<std::uint64_t, stage_names.size()> stalled = {};

  [[nodiscard]] double cycles_per_pixel() const {
    return static_cast<double>(cycles) / static_cast<double>(pixels);
  }
};

/// The host's side of the AXI4-Stream ports.
struct Host {
  std::function<Pixel(std::size_t)> pixel;
  /// Gets the pixels in order. It may throw, which ends the use of the accelerator.
  std::function<void(std::size_t, const Pixel&, const Activations&)> done;
  /// Optional: sees every cycle.
  std::function<void(std::uint64_t, const Outputs&)> watch = {};
  /// Optional, asked every cycle: whether to offer a new band, and whether to take a score.
  std::function<bool()> offers = {};
  std::function<bool()> takes = {};
};

/// Drives one simulated accelerator.
class Accelerator {
 public:
  explicit Accelerator(Width width);

  /// Sends the model through its port.
  void load(const IntegerNetwork& network);

  /// Streams pixels back to back, and returns when the last has left. Throws Error on a deadlock.
  void stream(std::size_t count, const Host& host);

  [[nodiscard]] const Usage& usage() const { return usage_; }
  /// The share of the multipliers' cycles in which they made a product that was used.
  [[nodiscard]] double busy_share() const;

 private:
  void load_layer(const IntegerLayer& layer, std::uint64_t number, std::size_t inputs,
                  std::size_t lanes);
  void send(std::uint64_t part, std::uint64_t layer, std::uint64_t unit, std::uint64_t address,
            std::int64_t value);

  Width width_;
  std::unique_ptr<Circuit> circuit_;
  networks::Architecture architecture_;
  Usage usage_;
};

}  // namespace cagtp::fpga
