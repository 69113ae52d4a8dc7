#include "kernels/learn/distance.hpp"

#include <cstring>

#include "kernels/linalg/dense/vector.hpp"

namespace cagtp::kernels {
namespace {

using Eight = dense::Vector<float>;

/// Several rows at once, to reuse the point and to keep that many sums in flight.
template <std::size_t Rows>
[[gnu::always_inline]] inline void distances_to(const float* point, const float* rows,
                                                std::size_t stride, float* distances) {
  Eight sums[Rows] = {};
  for (std::size_t at = 0; at < stride; at += 8) {
    Eight x;
    std::memcpy(&x, point + at, sizeof x);
#pragma GCC unroll 8
    for (std::size_t r = 0; r < Rows; ++r) {
      Eight row;
      std::memcpy(&row, rows + r * stride + at, sizeof row);
      sums[r] += (x - row) * (x - row);
    }
  }
#pragma GCC unroll 8
  for (std::size_t r = 0; r < Rows; ++r) {
    const Eight s = sums[r];
    distances[r] = ((s[0] + s[4]) + (s[1] + s[5])) + ((s[2] + s[6]) + (s[3] + s[7]));
  }
}

}  // namespace

CAGTP_FOR_EACH_CPU void squared_distances(const float* point, const float* rows, std::size_t count,
                                          std::size_t stride, float* distances) {
  std::size_t r = 0;
  for (; r + 8 <= count; r += 8) {
    distances_to<8>(point, rows + r * stride, stride, distances + r);
  }
  for (; r + 2 <= count; r += 2) {
    distances_to<2>(point, rows + r * stride, stride, distances + r);
  }
  if (r < count) {
    distances_to<1>(point, rows + r * stride, stride, distances + r);
  }
}

CAGTP_FOR_EACH_CPU void add_row(float* sum, const float* row, std::size_t stride) {
  for (std::size_t at = 0; at < stride; at += 8) {
    Eight total;
    Eight x;
    std::memcpy(&total, sum + at, sizeof total);
    std::memcpy(&x, row + at, sizeof x);
    total += x;
    std::memcpy(sum + at, &total, sizeof total);
  }
}

}  // namespace cagtp::kernels
