#pragma once

#include <cmath>

#include "kernels/learn/kmeans.hpp"
#include "kernels/learn/neighbours.hpp"
#include "kernels/linalg/dense/copy.cuh"
#include "kernels/warp.hpp"

namespace cagtp::kernels::neighbours {
namespace gpu {

using kmeans::gpu::quad_at;

/// A thread's part of a panel's products: two rows, each against 32 columns.
struct Products {
  static constexpr int groups = panel_points / 16;
  float sums[groups][2][4];

  [[nodiscard]] __device__ float at(int side, int place) const {
    return sums[place / 4][place / 2 % 2][2 * side + place % 2];
  }
  __device__ static int row(int thread, int side) {
    return thread / 8 * 4 + thread / 4 % 2 + 2 * side;
  }
  __device__ static int column(int thread, int place) {
    return place / 4 * 16 + thread % 4 * 4 + place % 4;
  }
};

/// By a warp: adds the products of sixteen rows and eight columns, sixteen values deep.
__device__ inline void tensor_add(float (&c)[4], uint4 a, std::uint32_t low, std::uint32_t high) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a.x), "r"(a.z), "r"(a.y), "r"(a.w), "r"(low), "r"(high));
#else
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(i == 0 ? a.x : a.y), "r"(i == 0 ? a.z : a.w), "r"(i == 0 ? low : high));
  }
#endif
}

/// By all threads: for `panels` panels from `panel` on, around the end, calls visit(panel,
/// products) with x·y + the column's offset. There is a barrier before each call.
template <class Block, class Visit>
__device__ __forceinline__ void sweep(Block& block, int thread, const Cloud& cloud, Slices& slices,
                                      std::uint32_t first_row, std::uint32_t panel,
                                      std::uint32_t panels, Visit visit) {
  constexpr int step_packs = step_words / 4;
  const int steps = cloud.steps();
  const auto* sketch = reinterpret_cast<const uint4*>(cloud.sketch);
  __builtin_assume(__isGlobal(sketch));
  const std::uint32_t rows = min(first_row + thread / 32 * 16, cloud.count - 1);
  const uint4* own = sketch + std::size_t{rows / panel_points} * steps * step_packs +
                     (rows % panel_points / 16 * 32 + thread % 32);
  const auto fetch = [&](std::size_t from, int step, int place) {
    const uint4* packs = sketch + (from * steps + step) * step_packs;
    for (int i = thread; i < min(Slices::steps, steps - step) * step_packs; i += block.threads()) {
      dense::start_copy<uint4>(reinterpret_cast<uint4*>(slices.words[place]) + i, packs + i, true);
    }
    if (const int at = 4 * thread; step == 0 && at < panel_points) {
      dense::start_copy<uint4>(slices.offsets[place] + at, cloud.offsets + from * panel_points + at,
                               true);
    }
    dense::close_copies();
  };

  int place = 0;
  fetch(panel, 0, place);
#pragma unroll 1
  for (; panels > 0; --panels) {
    const std::uint32_t next = panel + 1 < cloud.panels() ? panel + 1 : 0;
    Products products;
    dense::await_copies<0>();
    block.sync();
#pragma unroll
    for (int g = 0; g < Products::groups; ++g) {
      const auto offsets = dense::pack_at(slices.offsets[place] + Products::column(thread, 4 * g));
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        products.sums[g][i / 4][i % 4] = offsets.at[i / 4 * 2 + i % 2];
      }
    }
#pragma unroll 1
    for (int step = 0; step < steps; step += Slices::steps, place ^= 1) {
      uint4 left[Slices::steps];
#pragma unroll
      for (int s = 0; s < Slices::steps; ++s) {
        left[s] = own[static_cast<std::ptrdiff_t>(min(step + s, steps - 1)) * step_packs];
      }
      if (step > 0) {
        dense::await_copies<0>();
        block.sync();
      }
      if (const bool last = step + Slices::steps >= steps; !last || panels > 1) {
        fetch(last ? next : panel, last ? 0 : step + Slices::steps, place ^ 1);
      }
      const uint4* packs = reinterpret_cast<const uint4*>(slices.words[place]) + thread % 32;
#pragma unroll
      for (int s = 0; s < Slices::steps; ++s) {
        if (step + s < steps) {
#pragma unroll
          for (int g = 0; g < Products::groups; ++g) {
            const uint4 right = packs[s * step_packs + g * 32];
            tensor_add(products.sums[g][0], left[s], right.x, right.y);
            tensor_add(products.sums[g][1], left[s], right.z, right.w);
          }
        }
      }
    }
    visit(panel, products);
    panel = next;
  }
}

/// What turns a squared distance into the units of the products.
__device__ inline float unit_of(const Cloud& cloud) {
  return cloud.frame[cloud.stride] * cloud.frame[cloud.stride] * (distance_margin / 2);
}

/// A bit for each of a row's products that reaches `limit`. Mostly none does.
__device__ inline std::uint32_t reaching(const Products& products, int side, float limit) {
  float highest[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
#pragma unroll
  for (int place = 0; place < 32; ++place) {
    highest[place % 4] = fmaxf(highest[place % 4], products.at(side, place));
  }
  std::uint32_t bits = 0;
  if (fmaxf(fmaxf(highest[0], highest[1]), fmaxf(highest[2], highest[3])) >= limit) {
#pragma unroll
    for (int place = 0; place < 32; ++place) {
      bits |= products.at(side, place) >= limit ? 1U << place : 0;
    }
  }
  return bits;
}

/// By all threads, eight to a pair: replaces each pair in the queue by its exact distance.
__device__ inline void measure(int thread, const Cloud& cloud, std::uint32_t* queue, int pairs,
                               std::uint32_t first_row, std::uint32_t first_column) {
  constexpr int loads = 8;
  for (int first = thread / 32 * 4; first < pairs; first += Nearest::threads / 8) {
    const int at = first + thread / 8 % 4;
    const std::uint32_t pair = queue[min(at, pairs - 1)];
    const float* x = cloud.row(min(first_row + pair / panel_points, cloud.count - 1));
    const float* y = cloud.row(min(first_column + pair % panel_points, cloud.count - 1));
    float sum = 0;
    for (int value = thread % 8 * 4; value < cloud.stride; value += loads * 32) {
      float4 xs[loads];
      float4 ys[loads];
#pragma unroll
      for (int i = 0; i < loads; ++i) {
        const int own = value + 32 * i;
        xs[i] = own < cloud.stride ? quad_at(x + own) : float4{};
        ys[i] = own < cloud.stride ? quad_at(y + own) : float4{};
      }
#pragma unroll
      for (int i = 0; i < loads; ++i) {
        sum = kmeans::gpu::add_squared_distance(sum, xs[i], ys[i]);
      }
    }
    sum = sum_near_first(8, sum);
    __syncwarp();
    if (thread % 8 == 0 && at < pairs) {
      queue[at] = bits_of(sum);
    }
  }
}

/// Removes the lowest few bits, and returns them.
__device__ inline std::uint32_t take_few(std::uint32_t& bits) {
  const std::uint32_t before = bits;
  for (int i = 0; i < Nearest::at_once; ++i) {
    bits &= bits - 1;
  }
  return before ^ bits;
}

}  // namespace gpu

template <class Block>
__device__ void Nearest::run(Block& block) const {
  using gpu::Products;
  const Nearest task = *this;
  auto& shared = *block.template shared<Shared>();
  const int thread = dense::fresh_thread(block);
  const std::uint32_t first_row = block.index() * task_rows;
  const int rows = static_cast<int>(min(task.cloud.count - first_row, std::uint32_t{task_rows}));
  Neighbour* const results = task.lists + std::size_t{first_row} * task.length;
  Neighbour* const kept = task.length <= shared_length ? shared.lists : results;
  for (int i = thread; i < rows * task.length; i += threads) {
    kept[i] = nobody;
  }
  if (thread == 0) {
    shared.queued = 0;
  }
  const float unit = gpu::unit_of(task.cloud);
  float offsets[2];
  float limits[2] = {-INFINITY, -INFINITY};
  for (int side = 0; side < 2; ++side) {
    offsets[side] = task.cloud.offsets[first_row + min(Products::row(thread, side), rows - 1)];
  }

  std::uint32_t handled = 0;
  // A few candidates at a time, since each lowers the distance that the rest must beat.
  const auto select = [&](std::uint32_t panel, const Products& products) {
    const std::uint32_t first_column = panel * panel_points;
    std::uint32_t open[2] = {Products::row(thread, 0) < rows ? ~0U : 0,
                             Products::row(thread, 1) < rows ? ~0U : 0};
    for (;;) {
      std::uint32_t taken[2];
#pragma unroll
      for (int side = 0; side < 2; ++side) {
        open[side] &= open[side] != 0 ? gpu::reaching(products, side, limits[side]) : 0;
        taken[side] = gpu::take_few(open[side]);
      }
      const auto each_taken = [&](std::uint32_t at, auto visit) {
#pragma unroll
        for (int side = 0; side < 2; ++side) {
          for (std::uint32_t bits = taken[side]; bits != 0; bits &= bits - 1) {
            visit(shared.queue[at++], Products::row(thread, side),
                  Products::column(thread, __ffs(static_cast<int>(bits)) - 1));
          }
        }
      };
      const int own = __popc(taken[0]) + __popc(taken[1]);
      const std::uint32_t first = own > 0 ? atomicAdd(&shared.queued, own) - handled : 0;
      each_taken(first, [](std::uint32_t& entry, int row, int column) {
        entry = row * panel_points + column;
      });
      block.sync();
      const std::uint32_t pairs = shared.queued - handled;
      if (pairs == 0) {
        return;
      }
      handled += pairs;
      gpu::measure(thread, task.cloud, shared.queue, static_cast<int>(pairs), first_row,
                   first_column);
      block.sync();
      // Four lanes share two rows, and take turns.
#pragma unroll 1
      for (int turn = 0; turn < 4; ++turn) {
        if (thread % 4 == turn) {
          each_taken(first, [&](std::uint32_t entry, int row, int column) {
            const std::uint32_t other = first_column + column;
            if (other < task.cloud.count && other != first_row + row) {
              offer(kept + static_cast<std::ptrdiff_t>(row) * task.length, task.length,
                    neighbour(float_of(entry), other));
            }
          });
        }
        __syncwarp();
      }
      for (int side = 0; side < 2; ++side) {
        if (const int row = Products::row(thread, side); row < rows) {
          limits[side] =
              -offsets[side] - unit * squared_distance_of(kept[(row + 1) * task.length - 1]);
        }
      }
      block.sync();
    }
  };
  // Points that are stored together tend to be near, so a task begins with its own.
  gpu::sweep(block, thread, task.cloud, shared.slices, first_row, first_row / panel_points,
             task.cloud.panels(), select);
  for (int i = thread; kept != results && i < rows * task.length; i += threads) {
    results[i] = kept[i];
  }
}

template <class Block>
__device__ void Tile::run(Block& block) const {
  using gpu::Products;
  const Tile task = *this;
  const int thread = dense::fresh_thread(block);
  const Corner at = task.corner(block.index());
  if (at.row >= task.cloud.count) {
    return;
  }
  const float factor = -1 / gpu::unit_of(task.cloud);
  const auto write = [&](std::uint32_t panel, const Products& products) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const std::uint32_t row = Products::row(thread, half);
      if (at.row + row < task.cloud.count) {
        const float offset = task.cloud.offsets[at.row + row];
        float* line =
            task.bounds + block.index() * values + place(row, panel * panel_points - at.column);
#pragma unroll
        for (int own = 0; own < 32; own += 4) {
          const auto bound = [&](int i) { return (products.at(half, own + i) + offset) * factor; };
          *reinterpret_cast<float4*>(line + place(0, Products::column(thread, own))) = {
              bound(0), bound(1), bound(2), bound(3)};
        }
      }
    }
  };
  const std::uint32_t panel = at.column / panel_points;
  gpu::sweep(block, thread, task.cloud, *block.template shared<Slices>(), at.row, panel,
             min(task.cloud.panels() - panel, std::uint32_t{columns / panel_points}), write);
}

}  // namespace cagtp::kernels::neighbours
