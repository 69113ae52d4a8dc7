#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/linalg/sparse/stamp.hpp"

namespace cagtp::kernels::sparse {

/// A lot's terms are five arrays, one after another in this order. Its prices are the calls and
/// then the puts.
enum Term : std::uint8_t { spot, strike, rate, volatility, years, term_count };

/// The normal distribution's mass on each side of a point.
template <class T>
struct Sides {
  T below;
  T above;

  /// The smaller side comes from erfc, so a far tail keeps its relative accuracy.
  [[nodiscard]] CAGTP_HOST_DEVICE static Sides of(T d) {
    const T tail = T{0.5} * std::erfc(std::fabs(d) * static_cast<T>(0.70710678118654752440));
    return d > 0 ? Sides{1 - tail, tail} : Sides{tail, 1 - tail};
  }
};

/// Prices European option `i` of a lot of `count`.
template <class T>
CAGTP_HOST_DEVICE void price_option(const T* terms, T* prices, std::size_t count, std::size_t i) {
  const T s = terms[spot * count + i];
  const T t = terms[years * count + i];
  const T discounted = terms[strike * count + i] * std::exp(-terms[rate * count + i] * t);
  const T deviation = terms[volatility * count + i] * std::sqrt(t);
  const T d1 = std::log(s / discounted) / deviation + deviation / 2;
  const auto first = Sides<T>::of(d1);
  const auto second = Sides<T>::of(d1 - deviation);
  prices[i] = s * first.below - discounted * second.below;
  prices[count + i] = discounted * second.above - s * first.above;
}

/// Prices one lot of options.
template <class T>
struct BlackScholes {
  static constexpr auto name = "black-scholes";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 512;
  static constexpr int registers = 64;

  const T* terms;
  T* prices;
  Stamp* ended;
  std::uint32_t count;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    const BlackScholes task = *this;
    for (std::uint32_t i = block.thread(); i < task.count; i += block.threads()) {
      price_option(task.terms, task.prices, task.count, i);
    }
    stamp_end(block, task.ended);
  }
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::sparse
