#pragma once

#include <cmath>

#include "kernels/learn/neighbours.hpp"

/// The tasks that make a Cloud's sketch. Its errors are measured, not assumed, so a poor centre or
/// scale costs time and never a neighbour.
namespace cagtp::kernels::neighbours {

/// Finds the sketch's centre and scale from a sample of the points.
struct Centre {
  static constexpr auto name = "centre";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 320;
  static constexpr int shared_bytes = threads * sizeof(float);
  static constexpr std::uint32_t sample = 64;

  Cloud cloud;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const Cloud own = cloud;
    float reach = 0;
    for (int value = block.thread(); value < own.stride; value += block.threads()) {
      float sum = 0;
      float low = INFINITY;
      float high = -INFINITY;
      for (std::uint64_t s = 0; s < sample; ++s) {
        const float x = own.row(static_cast<std::uint32_t>(s * own.count / sample))[value];
        sum += x;
        low = fminf(low, x);
        high = fmaxf(high, x);
      }
      own.frame[value] = sum / sample;
      reach = fmaxf(reach, high - low);
    }
    auto* reaches = block.template shared<float>();
    reaches[block.thread()] = reach;
    block.sync();
    if (block.thread() == 0) {
      for (int thread = 1; thread < block.threads(); ++thread) {
        reach = fmaxf(reach, reaches[thread]);
      }
      // A power of two, which rounds nothing. The sample then reaches 2¹⁰, well inside FP16.
      const float scale = reach > 0 ? fminf(1024 / reach, 0x1p50F) : 1;
      own.frame[own.stride] = float_of(bits_of(scale) & 0x7f800000U);
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Rounds a panel of points to FP16, in the order in which the lanes of a warp hold them.
struct Sketch {
  static constexpr auto name = "sketch";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = panel_points;

  Cloud cloud;

  /// The nearest normal FP16 number or zero, as an FP32 number.
  CAGTP_HOST_DEVICE static float rounded(float value) {
    value = fmaxf(-0x1p15F, fminf(value, 0x1p15F));
    return fabsf(value) < 0x1p-14F ? 0 : float_of((bits_of(value) + 0x1000U) & ~0x1fffU);
  }
  CAGTP_HOST_DEVICE static std::uint32_t half_of(float exact) {
    const std::uint32_t bits = bits_of(exact);
    return exact == 0 ? 0 : (bits >> 16U & 0x8000U) | (((bits & 0x7fffffffU) >> 13U) - 0x1c000U);
  }

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const Cloud own = cloud;
    const float scale = own.frame[own.stride];
    const std::uint32_t first = block.index() * panel_points;
    for (int p = block.thread(); p < panel_points && first + p < own.count; p += block.threads()) {
      // Of sixteen points, lanes 4g to 4g + 3 hold those at 4 (g / 2) + g % 2 and two further on.
      const int lanes = p / 16 * 32 + (p % 16 / 4 * 2 + p % 2) * 4;
      std::uint32_t* words = own.sketch + std::size_t{block.index()} * own.steps() * step_words +
                             (lanes * 4 + (p & 2));
      const float* point = own.row(first + p);
      double squares = 0;
      double errors = 0;
      for (int at = 0; at < own.stride; at += 8) {
        std::uint32_t pairs[4] = {};
        for (int i = 0; i < 8; ++i) {
          const float x = (point[at + i] - own.frame[at + i]) * scale;
          const double kept = rounded(x);
          squares += kept * kept;
          errors += (x - kept) * (x - kept);
          pairs[i / 2] |= half_of(static_cast<float>(kept)) << (i % 2 * 16);
        }
        for (int i = 0; i < 4; ++i) {
          words[at / step_values * step_words + at % step_values + i / 2 * 4 + i % 2] = pairs[i];
        }
      }
      // Tensor cores truncate as they add, so each term may cost a unit in the sum's last place.
      const double lost = (own.stride + 32) * 0x1p-22;
      own.offsets[first + p] =
          static_cast<float>((error_margin * errors - (1 - lost) * squares) / 2);
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

}  // namespace cagtp::kernels::neighbours
