#pragma once

#include <cstdint>

namespace cagtp::detail {

/// Times a worker's first look for the host's answer to a report.
///
/// A look takes a round trip over PCIe, and one that comes just too early holds up the next for
/// that long. So the pause before it follows the host's recent answers. For one thread.
class Pacer {
 public:
  __device__ void reset() { cycles_ = is_waiting_ = 0; }

  /// After the report.
  __device__ void pause() {
    is_waiting_ = 1;
    const std::uint32_t cycles = cycles_;
    for (const std::uint32_t began = now(); now() - began < cycles;) {
    }
  }

  /// With the number of looks that have found nothing since. A host that takes many is not
  /// answering at once, and gets no pause.
  __device__ void learn(std::uint32_t misses) {
    if (is_waiting_ != 0) {
      is_waiting_ = 0;
      const std::uint32_t next = misses == 0 ? cycles_ - shorter : cycles_ + misses * longer;
      cycles_ = misses <= most_misses && next <= most_cycles ? next : 0;
    }
  }

 private:
  // About one first look in nine is too early.
  static constexpr std::uint32_t shorter = 24;
  static constexpr std::uint32_t longer = 8 * shorter;
  static constexpr std::uint32_t most_misses = 3;
  static constexpr std::uint32_t most_cycles = 8'000;

  __device__ static std::uint32_t now() { return static_cast<std::uint32_t>(clock64()); }

  std::uint32_t cycles_;
  std::uint32_t is_waiting_;
};

}  // namespace cagtp::detail
