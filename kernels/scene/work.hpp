#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "kernels/task.hpp"

/// What the networks' tasks share. A layer's weights are a row for each input and then a row of
/// biases. No task uses atomics and every sum has a fixed order, so every mode gives the same bits.
namespace cagtp::kernels::scene {

inline constexpr int block_threads = 256;
inline constexpr int hidden_units = 100;  // of Cube-CNN
inline constexpr int channels = 64;       // of the residual network

CAGTP_HOST_DEVICE constexpr int divide_up(int value, int unit) { return (value + unit - 1) / unit; }
CAGTP_HOST_DEVICE constexpr int round_up(int value, int unit) {
  return divide_up(value, unit) * unit;
}
CAGTP_HOST_DEVICE constexpr int lesser(int a, int b) { return a < b ? a : b; }

/// Where a row of an array begins.
CAGTP_HOST_DEVICE constexpr std::ptrdiff_t row_at(std::ptrdiff_t row, int stride) {
  return row * stride;
}

struct Range {
  int begin;
  int end;
  [[nodiscard]] CAGTP_HOST_DEVICE int size() const { return end - begin; }
};

/// `count` things in pieces of `each`.
struct Split {
  int count;
  int each;
  [[nodiscard]] CAGTP_HOST_DEVICE int pieces() const { return divide_up(count, each); }
  [[nodiscard]] CAGTP_HOST_DEVICE Range operator[](int piece) const {
    return {lesser(piece * each, count), lesser((piece + 1) * each, count)};
  }
};

/// A task's place in its batch.
template <class Block>
CAGTP_HOST_DEVICE int index_of(const Block& block) {
  return static_cast<int>(block.index());
}

/// The spectra under a batch of windows, which lie end to end.
struct Spectra {
  const float* values;  // each padded with zeros to a multiple of four bands
  const std::uint32_t* pixels;
  int bands;

  [[nodiscard]] CAGTP_HOST_DEVICE int stride() const { return round_up(bands, 4); }
  [[nodiscard]] CAGTP_HOST_DEVICE std::ptrdiff_t offset(int pixel) const {
    return row_at(pixels[pixel], stride());
  }
};

/// A sum that is never fused with a product. Where nvcc has a choice of what to fuse, it may choose
/// differently in each mode's kernel.
CAGTP_HOST_DEVICE inline float plus(float a, float b) {
#if defined(__CUDA_ARCH__)
  return __fadd_rn(a, b);
#else
  return a + b;
#endif
}

/// The least number of bits that can tell `count` things apart.
CAGTP_HOST_DEVICE inline int bits_for(std::uint32_t count) {
#if defined(__CUDA_ARCH__)
  return 32 - __clz(static_cast<int>(count - 1));
#else
  return static_cast<int>(std::bit_width(count - 1));
#endif
}

/// Within 1e-6 of tanh, and without a branch or a call, so that a loop over it is vectorised.
CAGTP_HOST_DEVICE inline float quick_tanh(float x) {
  const float below = x > 9 ? 9 : x;
  const float y = (below < -9 ? -9 : below) / 16;
  // exp(y) - 1, and then five times the same of twice the argument.
  float u = y * (1 + y * (1.0F / 2 + y * (1.0F / 6 + y * (1.0F / 24 + y * (1.0F / 120)))));
  for (int doubling = 0; doubling < 5; ++doubling) {
    u *= u + 2;
  }
  return u / (u + 2);
}

}  // namespace cagtp::kernels::scene
