#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/scene/batches.hpp"
#include "kernels/scene/softmax.hpp"

namespace cagtp::kernels::scene {

/// A layer's gradient, as parts that are still to be added up. Sizes count groups of four values.
struct Gradient {
  const float* parts;  // [part][quad]
  int count;
  int first_quad;  // among all weights
  int quads;

  /// On a GPU, this many threads share the sum of one quad.
  [[nodiscard]] CAGTP_HOST_DEVICE int lanes() const { return count > 32 ? 8 : 1; }
  /// A layer's work comes in strips, each a warp's.
  [[nodiscard]] CAGTP_HOST_DEVICE int strip_quads() const { return count > 32 ? 4 : 32; }
  [[nodiscard]] CAGTP_HOST_DEVICE int strips() const {
    return count > 32 ? divide_up(quads, 4) : divide_up(quads, 32);
  }
};

/// Ends a step: moves the weights, notes the batch's score, and draws the next batch.
struct AdamW {
  static constexpr auto name = "adamw";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int max_layers = 5;

  /// One step's constants, with PyTorch's betas and epsilon.
  struct Rule {
    float kept;       // of a weight, after its decay
    float stride;     // the rate, over the first moment's bias
    float sharpness;  // one over the root of the second moment's bias

    /// For one of `steps` steps, counted from 0, along which the rate falls as a cosine.
    static Rule at(std::uint32_t step, std::uint32_t steps, double rate, double weight_decay);

    CAGTP_HOST_DEVICE void apply(float gradient, float& weight, float& first, float& second) const {
      const float mean = plus(0.9F * first, 0.1F * gradient);
      const float square = plus(0.999F * second, 0.001F * gradient * gradient);
      weight = plus(kept * weight, -stride * mean / plus(sqrtf(square) * sharpness, 1e-8F));
      // A dead unit's moments would decay to subnormal numbers, on which a CPU is slow.
      first = fabsf(mean) < 1e-25F ? 0 : mean;
      second = square < 1e-30F ? 0 : square;
    }
  };

  Gradient layers[max_layers];  // those not used are empty
  float* weights;
  float* first_moments;
  float* second_moments;
  Progress* progress;
  const Score* scores;  // by sample
  Score* history;       // by step
  const Rule* rules;    // by step
  Batches batches;
  Split strips;  // of all layers, end to end

  /// The last task has the fewest strips, so it keeps the books. Each slot is drawn by a warp, from
  /// the middle task on: the first and last layers' strips have the most parts to add up.
  template <class Block>
  CAGTP_HOST_DEVICE void turn_over(Block& block, std::uint32_t step) const {
    constexpr int lanes = lesser(Block::threads(), 32);
    constexpr int warps = Block::threads() / lanes;
    const int tasks = strips.pieces();
    CAGTP_ROLLED
    for (int slot = (index_of(block) + tasks / 2) % tasks * warps + block.thread() / lanes;
         slot < batches.slots; slot += tasks * warps) {
      batches.draw(step, slot, block.thread() % lanes, lanes);
    }
    if (index_of(block) != tasks - 1) {
      return;
    }
    sum_columns<32>(
        block, batches.slots, 2,
        [&](int slot, int field) { return field == 0 ? scores[slot].loss : scores[slot].accuracy; },
        [&](int field, float sum) {
          Score& score = history[step - 1];
          (field == 0 ? score.loss : score.accuracy) = sum / static_cast<float>(batches.slots);
        });
    if (block.thread() == 0) {
      progress->done = step;
    }
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::scene

#if defined(__CUDACC__)
#include "kernels/scene/adamw.cuh"
#endif
