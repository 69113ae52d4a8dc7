#pragma once

#include <cstdint>

#include "kernels/task.hpp"

/// Tasks that exist to be timed. With `cells` null they write nothing; a checked run gives them
/// cells, in which they leave proof that each ran once and in order.
namespace cagtp::kernels {

/// What task `index` adds to its cell.
CAGTP_HOST_DEVICE constexpr std::uint32_t mark_of(std::uint32_t index) { return 2 * index + 1; }

/// Spins for that long on the steady clock.
void spin_on_cpu(std::uint32_t nanoseconds);

struct Empty {
  static constexpr auto name = "empty";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 32;

  std::uint32_t* cells;
  std::uint32_t index;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (cells != nullptr && block.thread() == 0) {
      cells[index] += mark_of(index);
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Keeps a whole SM busy with arithmetic, so two on one SM take twice as long, as real work does.
struct Work {
  static constexpr auto name = "work";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 128;  // a warp for each of an SM's schedulers

  Empty mark;
  std::uint32_t steps;        // on a GPU
  std::uint32_t nanoseconds;  // on a CPU

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const {
#if defined(__CUDA_ARCH__)
    float sums[8] = {};
    const auto factor = static_cast<float>(block.thread());
#pragma unroll 1
    for (std::uint32_t step = 0; step < steps; ++step) {
#pragma unroll
      for (int i = 0; i < 64; ++i) {
        asm volatile("fma.rn.f32 %0, %0, %1, 0f3F800000;" : "+f"(sums[i % 8]) : "f"(factor));
      }
    }
    // Never true, but the assembler cannot know, so the arithmetic stays.
    if (sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7] < 0) {
      block.fail("a sum of positive numbers is negative");
    }
#endif
    mark.run(block);
  }
  void run_on_cpu(Core& core) const {
    spin_on_cpu(nanoseconds);
    mark.run(core);
  }
};

/// Lasts a given time, and then mixes the cells of the tasks that it waited for into its own.
struct Link {
  static constexpr auto name = "link";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 32;

  std::uint32_t* cells;
  std::uint32_t index;
  std::uint32_t nanoseconds;
  std::uint32_t inputs[3];

  CAGTP_HOST_DEVICE void mix() const {
    if (cells != nullptr) {
      cells[index] += cells[inputs[0]] * 3 + cells[inputs[1]] * 5 + cells[inputs[2]] * 7 + index;
    }
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const {
    if (block.thread() != 0) {
      return;
    }
#if defined(__CUDA_ARCH__)
    if (nanoseconds > 0) {
      std::uint64_t began = 0;
      std::uint64_t now = 0;
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(began));
      do {
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
      } while (now - began < nanoseconds);
    }
#endif
    mix();
  }
  void run_on_cpu(Core& /*core*/) const {
    spin_on_cpu(nanoseconds);
    mix();
  }
};

}  // namespace cagtp::kernels
