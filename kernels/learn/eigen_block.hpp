#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/task.hpp"

/// The tasks of a block eigensolver, in FP64. A *block* holds vectors side by side, with a row a
/// point. Every sum has a fixed order.
namespace cagtp::kernels::eigen_block {

struct alignas(16) Quad {
  static constexpr int size = 4;
  double at[size];

  CAGTP_HOST_DEVICE void add(double factor, Quad other) {
    at[0] += factor * other.at[0];
    at[1] += factor * other.at[1];
    at[2] += factor * other.at[2];
    at[3] += factor * other.at[3];
  }
};

/// How a batch shares out the rows of a block.
struct Slabs {
  std::uint32_t rows;
  std::uint32_t rows_a_task;
  std::uint32_t quads;  // in a row

  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t tasks() const {
    return (rows + rows_a_task - 1) / rows_a_task;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t begin(std::uint32_t task) const {
    return task * rows_a_task < rows ? task * rows_a_task : rows;
  }
  /// Calls visit(row, quad) for this thread's share of its task's slab.
  CAGTP_HOST_DEVICE void for_each(auto& block, auto visit) const {
    const std::uint32_t first = begin(block.index());
    const std::uint32_t items = (begin(block.index() + 1) - first) * quads;
    for (std::uint32_t item = block.thread(); item < items; item += block.threads()) {
      visit(std::size_t{first} + item / quads, item % quads);
    }
  }
};

/// out = factors[0] × M in + factors[1] × in + factors[2] × out, where I − M is the Laplacian.
/// That is L in, or a step of Chebyshev's recurrence.
struct Multiply {
  static constexpr auto name = "laplacian";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 320;

  Slabs slabs;
  const std::uint32_t* row_starts;
  const std::uint32_t* column_of;
  const double* weights;
  const double* factors;
  const Quad* in;
  Quad* out;

  CAGTP_DEVICE void run(auto& block) const {
    const Multiply task = *this;
    const double of_product = task.factors[0];
    const double of_in = task.factors[1];
    const double of_out = task.factors[2];
    const std::size_t quads = task.slabs.quads;
    task.slabs.for_each(block, [&](std::size_t row, std::uint32_t quad) {
      Quad result{};
      result.add(of_in, task.in[row * quads + quad]);
      if (of_out != 0) {
        result.add(of_out, task.out[row * quads + quad]);
      }
      Quad product{};
      const std::uint32_t end = task.row_starts[row + 1];
#if defined(__CUDA_ARCH__)
#pragma unroll 8
#endif
      for (std::uint32_t entry = task.row_starts[row]; entry < end; ++entry) {
        product.add(task.weights[entry], task.in[task.column_of[entry] * quads + quad]);
      }
      result.add(of_product, product);
      task.out[row * quads + quad] = result;
    });
  }
  void run_on_cpu(Core& core) const;
};

/// A slab's share of YᵀY, YᵀZ and ZᵀZ.
struct Gram {
  static constexpr auto name = "gram";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 320;

  Slabs slabs;
  const Quad* y;
  const Quad* z;
  Quad* shares;  // [task][3][width][quad]

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const Gram task = *this;
    const std::size_t quads = task.slabs.quads;
    const std::size_t items = Quad::size * quads * quads;
    const std::size_t end = task.slabs.begin(block.index() + 1);
    for (std::size_t item = block.thread(); item < items; item += block.threads()) {
      const std::size_t left = item / quads;
      const std::size_t right = item % quads;
      Quad sums[3] = {};
      for (std::size_t row = task.slabs.begin(block.index()); row < end; ++row) {
        const Quad* ys = task.y + row * quads;
        const Quad* zs = task.z + row * quads;
        sums[0].add(ys[left / Quad::size].at[left % Quad::size], ys[right]);
        sums[1].add(ys[left / Quad::size].at[left % Quad::size], zs[right]);
        sums[2].add(zs[left / Quad::size].at[left % Quad::size], zs[right]);
      }
      for (std::size_t i = 0; i < 3; ++i) {
        task.shares[(std::size_t{3} * block.index() + i) * items + item] = sums[i];
      }
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Adds up the shares of the Gram tasks.
struct Sum {
  static constexpr auto name = "sum";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 320;

  Slabs slabs;  // of the totals
  const Quad* shares;
  Quad* totals;
  std::uint32_t share_count;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const Sum task = *this;
    task.slabs.for_each(block, [&](std::size_t row, std::uint32_t quad) {
      Quad total{};
      for (std::size_t share = 0; share < task.share_count; ++share) {
        total.add(1, task.shares[(share * task.slabs.rows + row) * task.slabs.quads + quad]);
      }
      task.totals[row * task.slabs.quads + quad] = total;
    });
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// out = in × rotation.
struct Rotate {
  static constexpr auto name = "rotate";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 320;

  Slabs slabs;
  const Quad* in;
  const Quad* rotation;  // [width][quad]
  Quad* out;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const Rotate task = *this;
    const std::size_t quads = task.slabs.quads;
    task.slabs.for_each(block, [&](std::size_t row, std::uint32_t quad) {
      Quad result{};
      for (std::size_t from = 0; from < quads; ++from) {
        const Quad factors = task.in[row * quads + from];
        for (std::size_t i = 0; i < Quad::size; ++i) {
          result.add(factors.at[i], task.rotation[(from * Quad::size + i) * quads + quad]);
        }
      }
      task.out[row * quads + quad] = result;
    });
  }
  void run_on_cpu(Core& core) const { run(core); }
};

}  // namespace cagtp::kernels::eigen_block
