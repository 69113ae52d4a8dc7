#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "kernels/task.hpp"

/// Forward transforms in FP32, by Stockham's scheme: every pass reads and writes in natural order.
/// A pass of radix R joins R transforms of `done` points each into one of R × `done`.
namespace cagtp::kernels::fft {

struct alignas(8) Complex {
  float re;
  float im;
};

CAGTP_HOST_DEVICE inline Complex operator+(Complex a, Complex b) {
  return {a.re + b.re, a.im + b.im};
}
CAGTP_HOST_DEVICE inline Complex operator-(Complex a, Complex b) {
  return {a.re - b.re, a.im - b.im};
}
CAGTP_HOST_DEVICE inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// What passes through these two leaves the caches first, so it does not push out all else.
CAGTP_HOST_DEVICE inline Complex read_once(const Complex& from) {
#if defined(__CUDA_ARCH__)
  const float2 parts = __ldcs(reinterpret_cast<const float2*>(&from));
  return {parts.x, parts.y};
#else
  return from;
#endif
}
CAGTP_HOST_DEVICE inline void write_once(Complex& to, Complex value) {
#if defined(__CUDA_ARCH__)
  __stcs(reinterpret_cast<float2*>(&to), float2{value.re, value.im});
#else
  to = value;
#endif
}

/// e^(−2πi × turns).
CAGTP_HOST_DEVICE inline Complex root(float turns) {
#if defined(__CUDA_ARCH__)
  Complex w{};
  sincospif(-2 * turns, &w.im, &w.re);
  return w;
#else
  const float angle = -2 * std::numbers::pi_v<float> * turns;
  return {std::cos(angle), std::sin(angle)};
#endif
}

#if defined(__CUDA_ARCH__)
#define CAGTP_UNROLLED _Pragma("unroll")
#else
#define CAGTP_UNROLLED
#endif

/// a × e^(−2πi k / 16), for k below 8.
CAGTP_HOST_DEVICE inline Complex turned(Complex a, int k) {
  constexpr float c1 = 0.9238795325112867F;
  constexpr float c2 = 0.7071067811865476F;
  constexpr float c3 = 0.3826834323650898F;
  const Complex b = k < 4 ? a : Complex{a.im, -a.re};
  return k % 4 == 0   ? b
         : k % 4 == 1 ? b * Complex{c1, -c3}
         : k % 4 == 2 ? Complex{c2 * (b.re + b.im), c2 * (b.im - b.re)}
                      : b * Complex{c3, -c1};
}

/// The transform of R points, in place. R is a power of two, up to 16.
template <int R>
CAGTP_HOST_DEVICE void butterfly(Complex* v) {
  if constexpr (R > 1) {
    Complex even[R / 2];
    Complex odd[R / 2];
    CAGTP_UNROLLED
    for (std::ptrdiff_t k = 0; k < R / 2; ++k) {
      even[k] = v[2 * k];
      odd[k] = v[2 * k + 1];
    }
    butterfly<R / 2>(even);
    butterfly<R / 2>(odd);
    CAGTP_UNROLLED
    for (int k = 0; k < R / 2; ++k) {
      const Complex t = turned(odd[k], k * 16 / R);
      v[k] = even[k] + t;
      v[k + R / 2] = even[k] - t;
    }
  }
}

/// Transforms of one length, a power of two, which lie side by side and have up to `points` in all.
/// They stay on the chip from their first pass to their last.
struct Transforms {
  static constexpr auto name = "transforms";
  static constexpr int points = 4096;
  static constexpr int threads = points / 16;
  static constexpr int registers = 64;
  /// One place of padding after every 16 keeps the passes off each other's banks.
  static constexpr int padded_points = points + points / 16;
  static constexpr int shared_bytes = padded_points * sizeof(Complex);
  static constexpr bool writes_host_memory = false;

  const Complex* in;
  Complex* out;
  int count;  // points
  int log_length;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const Transforms part = *this;  // a pool's descriptor would be read again after each store
    int log_done = 0;
    for (; part.log_length - log_done >= 4; log_done += 4) {
      pass<4>(block, part, log_done);
    }
    const int left = part.log_length - log_done;
    if (left == 3) {
      pass<3>(block, part, log_done);
    } else if (left == 2) {
      pass<2>(block, part, log_done);
    } else if (left == 1) {
      pass<1>(block, part, log_done);
    } else if (part.log_length == 0) {
      for (int at = block.thread(); at < part.count; at += block.threads()) {
        part.out[at] = part.in[at];
      }
    }
  }
  void run_on_cpu(Core& core) const { run(core); }

 private:
  /// A pass steps through shared memory by multiples of 16, or by ones from such a multiple. So a
  /// place and a step can be padded apart.
  CAGTP_HOST_DEVICE static int padded(int at) { return at + (at >> 4); }

  /// The compiler cannot see that it stays the same. It would compute each pass's addresses once,
  /// before a worker's loop, and then spill them.
  CAGTP_HOST_DEVICE static int thread_of(auto& block) {
    int thread = block.thread();
#if defined(__CUDA_ARCH__)
    asm volatile("" : "+r"(thread));
    __builtin_assume(thread >= 0 && thread < threads);
#endif
    return thread;
  }

  /// All threads read their points before any writes, so one array serves.
  template <int LogRadix, class Block>
  CAGTP_HOST_DEVICE static void pass(Block& block, const Transforms& part, int log_done) {
    constexpr int radix = 1 << LogRadix;
    constexpr int each = points / radix / Block::threads();
    const int thread = thread_of(block);
    const int log_stride = part.log_length - LogRadix;
    const bool is_first = log_done == 0;
    const bool is_last = log_done == log_stride;
    auto* shared = block.template shared<Complex>();
    Complex v[each][radix];

    CAGTP_UNROLLED
    for (int i = 0; i < each; ++i) {
      const int slot = thread + i * Block::threads();
      const int from = (slot >> log_stride << part.log_length) + (slot & ((1 << log_stride) - 1));
      if (!is_first) {
        const Complex* source = shared + padded(from);
        CAGTP_UNROLLED
        for (int r = 0; r < radix; ++r) {
          v[i][r] = source[padded(r << log_stride)];
        }
      } else {
        // Past the end it does the first transform again, and keeps nothing of it.
        const Complex* source = part.in + (from < part.count ? from : 0);
        CAGTP_UNROLLED
        for (int r = 0; r < radix; ++r) {
          v[i][r] = read_once(source[r << log_stride]);
        }
      }
    }
    if (!is_first && !is_last) {
      block.sync();
    }
    CAGTP_UNROLLED
    for (int i = 0; i < each; ++i) {
      const int slot = thread + i * Block::threads();
      const int k = slot & ((1 << log_done) - 1);
      const int to = ((slot - k) << LogRadix) + k;
      if (!is_first) {
        twist<radix>(v[i], static_cast<float>(k * (points >> (log_done + LogRadix))) / points);
      }
      butterfly<radix>(v[i]);
      if (!is_last) {
        Complex* target = shared + padded(to);
        CAGTP_UNROLLED
        for (int r = 0; r < radix; ++r) {
          target[padded(r << log_done)] = v[i][r];
        }
      } else if (to < part.count) {
        Complex* target = part.out + to;
        CAGTP_UNROLLED
        for (int r = 0; r < radix; ++r) {
          write_once(target[r << log_done], v[i][r]);
        }
      }
    }
    if (!is_last) {
      block.sync();
    }
  }

  /// Multiplies v[r] by root(turns)^r. No power is more than five products from the root.
  template <int Radix>
  CAGTP_HOST_DEVICE static void twist(Complex* v, float turns) {
    const Complex w1 = root(turns);
    const Complex w2 = w1 * w1;
    const Complex w3 = w2 * w1;
    const Complex w4 = w2 * w2;
    Complex base = w4;
    CAGTP_UNROLLED
    for (int r = 1; r < Radix; ++r) {
      const Complex low = r % 4 == 1 ? w1 : r % 4 == 2 ? w2 : w3;
      base = r > 4 && r % 4 == 0 ? base * w4 : base;
      v[r] = v[r] * (r < 4 ? low : r % 4 == 0 ? base : base * low);
    }
  }
};

/// One pass of any radix over signals of any one length, through memory. A thread sums one point.
struct AnyPass {
  static constexpr auto name = "pass";
  static constexpr int points = 4096;
  static constexpr int threads = Transforms::threads;
  static constexpr int registers = 64;
  static constexpr bool writes_host_memory = false;

  const Complex* in;
  Complex* out;
  const Complex* roots;  // e^(−2πi k / length)
  std::uint32_t total;   // points of all the signals
  std::uint32_t length;
  std::uint32_t done;
  std::uint32_t radix;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const std::uint32_t joined = done * radix;
    const std::uint32_t end = (block.index() + 1) * points;
    for (std::uint32_t at = block.index() * points + block.thread(); at < end && at < total;
         at += block.threads()) {
      const std::uint32_t place = at % length;
      const Complex* from = in + (at - place + place / joined * done + place % done);
      const std::uint32_t step = place % joined * (length / joined);
      Complex sum{};
      for (std::uint32_t r = 0, turn = 0; r < radix; ++r, from += length / radix) {
        sum = sum + *from * roots[turn];
        turn += turn + step < length ? step : step - length;
      }
      out[at] = sum;
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

}  // namespace cagtp::kernels::fft
