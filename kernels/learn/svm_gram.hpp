#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/linalg/dense/product.hpp"

/// Kernel values between two sets of samples: Pack lays each set out, and Gram multiplies them.
///
/// A task with `tasks()` covers its work with that many places of a batch, from `first` on, so one
/// batch can hold the work of many pairs of classes.
namespace cagtp::kernels::svm {

inline constexpr int block_threads = dense::tile_threads;

/// Rows of values, one per sample, begin on a cache line.
[[nodiscard]] CAGTP_HOST_DEVICE constexpr int stride_for(int samples) {
  return dense::pieces(samples, 32) * 32;
}

/// Samples as [feature][sample], and after the last feature their squared norms.
struct Packed {
  float* values;
  int count;
  int features;

  [[nodiscard]] CAGTP_HOST_DEVICE int stride() const { return stride_for(count); }
  [[nodiscard]] CAGTP_HOST_DEVICE float* feature(int f) const {
    return values + std::ptrdiff_t{f} * stride();
  }
  [[nodiscard]] CAGTP_HOST_DEVICE float* norms() const { return feature(features); }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(stride()) * (static_cast<std::size_t>(features) + 1);
  }
};

struct Pack {
  static constexpr auto name = "svm-pack";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int registers = 255;

  const float* samples;         // [sample][feature]
  const std::uint32_t* chosen;  // or null for the first `to.count`
  const float* centre;          // subtracted from each
  Packed to;
  int first = 0;

  [[nodiscard]] int tasks() const { return dense::pieces(to.count, threads); }

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    constexpr int at_once = 16;  // loads in flight, which a store between them would hold back
    const int begin = (static_cast<int>(block.index()) - first) * threads;
    for (int s = begin + block.thread(); s < to.count && s < begin + threads;
         s += block.threads()) {
      const float* const from =
          samples + (chosen != nullptr ? std::ptrdiff_t{chosen[s]} : s) * to.features;
      float norm = 0;
      for (int f = 0; f < to.features; f += at_once) {
        float values[at_once];
        for (int i = 0; i < at_once; ++i) {
          values[i] = f + i < to.features ? from[f + i] - centre[f + i] : 0;
        }
        float part = 0;
        for (int i = 0; i < at_once; ++i) {
          part += values[i] * values[i];
          if (f + i < to.features) {
            to.feature(f + i)[s] = values[i];
          }
        }
        norm += part;
      }
      to.norms()[s] = norm;
    }
  }
  void run_on_cpu(Core& core) const;
};

/// exp(−gamma |u − v|²) if `degree` is 0, and else (gamma u·v + coef0)^degree.
struct Function {
  float gamma;
  float coef0;
  int degree;

  /// Stands for a value that must be computed from differences.
  static constexpr float doubtful = -1;

  [[nodiscard]] CAGTP_HOST_DEVICE static float decay(float exponent) {
#if defined(__CUDA_ARCH__)
    return __expf(-exponent);
#else
    // Subnormal numbers, and products that become them, are slow on a CPU.
    return exponent > 60 ? 0 : std::exp(-exponent);
#endif
  }

  /// From the dot product. Rounding leaves the exponent uncertain by about 3e-7 of `size`, which
  /// for close samples far from the centre, as unscaled data has them, would spoil the value.
  [[nodiscard]] CAGTP_HOST_DEVICE float radial(float dot, float norms) const {
    const float size = gamma * norms;
    const float exponent = size - 2 * gamma * dot;
    const float value = decay(exponent > 0 ? exponent : 0);
    return size * value <= 16 && exponent > 1e-4F * size - 1 ? value : doubtful;
  }

  [[nodiscard]] CAGTP_HOST_DEVICE float power(float dot) const {
    const float base = gamma * dot + coef0;
    float value = base;
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
    for (int i = 1; i < degree; ++i) {
      value *= base;
    }
    return value;
  }
};

/// One tile of values[row][column], whose stride is that of `columns`.
struct Gram {
  static constexpr auto name = "svm-kernel";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int registers = 255;
  static constexpr int tile_columns = 256;
  static constexpr int tile_rows = 128;
  static constexpr int shared_bytes =
      dense::slices_in_flight * dense::Slice<float, tile_columns, tile_rows>::bytes;

  Packed rows;
  Packed columns;
  float* values;
  Function function;
  int first = 0;

  [[nodiscard]] int tasks() const { return across() * dense::pieces(rows.count, tile_rows); }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;

  [[nodiscard]] CAGTP_HOST_DEVICE int across() const {
    return dense::pieces(columns.count, tile_columns);
  }

  /// The product is column-major, so its rows are our columns. The lines of its operands go on to
  /// the norms.
  [[nodiscard]] CAGTP_HOST_DEVICE dense::Product<float> tile(std::uint32_t index) const {
    const int number = static_cast<int>(index) - first;
    const dense::Product<float> whole{.a = {columns.values, columns.stride(), false},
                                      .b = {rows.values, rows.stride(), false},
                                      .c = values,
                                      .stride = columns.stride(),
                                      .rows = columns.count,
                                      .columns = rows.count,
                                      .depth = rows.features};
    return whole.part(number % across() * tile_columns, number / across() * tile_rows, tile_columns,
                      tile_rows);
  }

  /// Computes a tile's doubtful values again.
  template <class Block>
  CAGTP_HOST_DEVICE void settle(Block& block, const dense::Product<float>& part) const {
    for (int row = 0; row < part.columns; ++row) {
      for (int column = block.thread(); column < part.rows; column += block.threads()) {
        float& value = part.c[std::ptrdiff_t{row} * part.stride + column];
        if (value == Function::doubtful) {
          float distance = 0;
          for (int f = 0; f < part.depth; ++f) {
            const float difference =
                part.a.data[part.a.offset(column, f)] - part.b.data[part.b.offset(row, f)];
            distance += difference * difference;
          }
          value = Function::decay(function.gamma * distance);
        }
      }
    }
  }
};

}  // namespace cagtp::kernels::svm

#if defined(__CUDACC__)
#include "kernels/learn/svm_gram.cuh"
#endif
