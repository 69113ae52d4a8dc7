#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/task.hpp"

/// Exact nearest neighbours, a tile of distances at a time.
///
/// A GPU multiplies a *sketch* of the points, centred and rounded to FP16, on its tensor cores.
/// That gives a proven lower bound of each distance. A pair whose bound does not rule it out gets
/// its distance from the FP32 differences of the points themselves, and only that ranks it.
namespace cagtp::kernels::neighbours {

/// The bits of a squared distance, and below them a point. The order of these numbers is that of
/// the distances, with a tie going to the earlier point.
using Neighbour = std::uint64_t;
inline constexpr Neighbour nobody = 0x7f800000'ffffffffULL;  // infinitely far

CAGTP_HOST_DEVICE inline std::uint32_t bits_of(float value) {
#if defined(__CUDA_ARCH__)
  return __float_as_uint(value);
#else
  return __builtin_bit_cast(std::uint32_t, value);
#endif
}
CAGTP_HOST_DEVICE inline float float_of(std::uint32_t bits) {
#if defined(__CUDA_ARCH__)
  return __uint_as_float(bits);
#else
  return __builtin_bit_cast(float, bits);
#endif
}

CAGTP_HOST_DEVICE inline Neighbour neighbour(float squared_distance, std::uint32_t point) {
  return Neighbour{bits_of(squared_distance)} << 32U | point;
}
CAGTP_HOST_DEVICE inline std::uint32_t point_of(Neighbour one) {
  return static_cast<std::uint32_t>(one);
}
CAGTP_HOST_DEVICE inline float squared_distance_of(Neighbour one) {
  return float_of(static_cast<std::uint32_t>(one >> 32U));
}

/// Puts `candidate` in its place in a sorted list, unless all that are there are nearer.
CAGTP_HOST_DEVICE inline void offer(Neighbour* list, int length, Neighbour candidate) {
  int at = length - 1;
  if (candidate < list[at]) {
    for (; at > 0 && candidate < list[at - 1]; --at) {
      list[at] = list[at - 1];
    }
    list[at] = candidate;
  }
}

inline constexpr int task_rows = 160;     // ten warps of sixteen
inline constexpr int panel_points = 128;  // the columns that a block has in hand at once
inline constexpr int step_values = 16;    // the depth of one tensor instruction
inline constexpr int step_words = panel_points * step_values / 2;

/// With rounding errors e, a distance d between two points and d' between their sketches obey
///     d'² ≤ (d + e₁ + e₂)² ≤ (1 + 1/256) d² + 514 (e₁² + e₂²).
/// Both factors are raised, to cover the rounding of the FP32 numbers that they multiply.
inline constexpr float distance_margin = 1 + 1.0F / 128;
inline constexpr double error_margin = 600;

struct Cloud {
  const float* points;    // [count][stride], padded with zeros
  float* frame;           // the sketch's centre, `stride` values, and then its scale
  std::uint32_t* sketch;  // [panel][step][step_words]
  /// For each place of each panel. Where x·y is the product of two sketches,
  ///     −(x·y + offset₁ + offset₂) ≤ distance_margin × scale² × d² / 2.
  float* offsets;
  std::uint32_t count;
  int stride;

  [[nodiscard]] CAGTP_HOST_DEVICE const float* row(std::uint32_t point) const {
    return points + std::size_t{point} * stride;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE int steps() const {
    return (stride + step_values - 1) / step_values;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t panels() const {
    return (count + panel_points - 1) / panel_points;
  }
};

/// Two slices of the sketch: one is multiplied while the next arrives.
struct Slices {
  static constexpr int steps = 4;
  alignas(16) std::uint32_t words[2][steps * step_words];
  alignas(16) float offsets[2][panel_points];
};

/// Finds the neighbours of `task_rows` points among all others. No distance leaves the block.
struct Nearest {
  static constexpr auto name = "nearest";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 2 * task_rows;
  static constexpr int registers = 168;
  static constexpr int shared_length = 16;  // longer lists stay in device memory
  static constexpr int at_once = 3;         // candidates of a thread for each of its two rows

  struct Shared {
    Slices slices;
    Neighbour lists[task_rows * shared_length];
    std::uint32_t queue[threads * 2 * at_once];  // a row and a column, and then their distance
    std::uint32_t queued;                        // since the task began
  };
  static constexpr int shared_bytes = sizeof(Shared);

  Cloud cloud;
  Neighbour* lists;  // [point][length], nearest first
  int length;

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// Writes lower bounds of the squared distances from `task_rows` points to `columns` others into
/// host memory, for the CPU to merge. Tiles are numbered row by row, from the diagonal on.
struct Tile {
  static constexpr auto name = "tile";
  static constexpr int threads = 2 * task_rows;
  static constexpr int registers = 168;
  static constexpr int shared_bytes = sizeof(Slices);
  static constexpr bool writes_host_memory = true;
  static constexpr int columns = 4 * panel_points;
  static constexpr std::size_t values = std::size_t{task_rows} * columns;

  Cloud cloud;
  const volatile std::uint64_t* first;  // the number of the batch's first tile, set by the host
  float* bounds;                        // `values` for each task, in squares; see `place`

  /// In this order each store of a warp is 512 bytes in one piece. Scattered writes to host memory
  /// are many times slower.
  static constexpr std::uint32_t side = 16;
  CAGTP_HOST_DEVICE static constexpr std::uint32_t place(std::uint32_t row, std::uint32_t column) {
    const std::uint32_t turn = row / 2 % 2 * 8 + row % side / 4 * 2 + row % 2;
    return row / side * side * columns + (column / side * side + turn) * side + column % side;
  }

  struct Corner {
    std::uint32_t row;
    std::uint32_t column;
  };
  [[nodiscard]] CAGTP_HOST_DEVICE Corner corner(std::uint32_t task) const {
    const std::uint64_t number = *first + task;
    const std::uint32_t across = (cloud.count + columns - 1) / columns;
    const auto row = static_cast<std::uint32_t>(number / across) * task_rows;
    return {row, static_cast<std::uint32_t>((number + row / columns) % across) * columns};
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::neighbours

#if defined(__CUDACC__)
#include "kernels/learn/neighbours.cuh"
#endif
