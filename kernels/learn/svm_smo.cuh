#pragma once

#include "kernels/learn/svm_smo.hpp"
#include "kernels/linalg/dense/copy.cuh"
#include "kernels/warp.hpp"

namespace cagtp::kernels::svm {

/// Maps the bits of floats to integers in the same order, and back.
__device__ inline int in_order(int bits) { return bits ^ ((bits >> 31) & 0x7FFF'FFFF); }
__device__ inline int key_of(float value) { return in_order(__float_as_int(value)); }
__device__ inline float value_of(int key) { return __int_as_float(in_order(key)); }

__device__ inline int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, value);
#else
  return join_far_first<32>(value, [](int a, int b) { return max(a, b); });
#endif
}

/// values[at], without moving the array out of the registers.
template <class T, int Size>
__device__ T pick(const T (&values)[Size], int at) {
  T value = values[0];
#pragma unroll
  for (int k = 1; k < Size; ++k) {
    value = k == at ? values[k] : value;
  }
  return value;
}

/// Each thread offers a member with a key, and all get the candidate with the highest; of equals
/// the last, as in LIBSVM. Only a warp's winner calls `describe`. One barrier, so two elections in
/// a row need different `places`.
template <class Block, class Describe>
__device__ __forceinline__ Solve::Candidate elect(Block& block, int thread,
                                                  Solve::Candidate* places, int key, int member,
                                                  Describe describe) {
  constexpr int warps = Solve::threads / 32;
  if (member == warp_max(key == warp_max(key) ? member : -1)) {
    Solve::Candidate own{key, member};
    describe(own);
    places[thread / 32] = own;
  }
  block.sync();
  const int offered = places[thread % warps].key;
  const int winner = warp_max(offered == warp_max(offered) ? places[thread % warps].member : -1);
  return places[winner / 32 % warps];
}

/// Thread t owns the members t, t + threads …, `Each` of them. All that it reads in every iteration
/// is in registers, and only the owner touches a weight.
template <int Each, class Block>
__device__ __forceinline__ void iterate(Block& block, const Solve task) {
  constexpr int threads = Solve::threads;
  auto& shared = *block.template shared<Solve::Shared>();
  const int thread = dense::fresh_thread(block);
  std::uint32_t column[Each];
  float residual[Each];
  float rest[Each];
  float diagonal[Each];
  unsigned rises = 0;  // a bit a member whose weight can
  unsigned falls = 0;
  const auto set_weight = [&](int member, double weight, Box box) {
    const unsigned bit = 1U << (member / threads);
    shared.weights[member] = weight;
    rises = weight < box.upper ? rises | bit : rises & ~bit;
    falls = weight > box.lower ? falls | bit : falls & ~bit;
  };
#pragma unroll
  for (int k = 0; k < Each; ++k) {
    const int member = k * threads + thread;
    column[k] = 0;
    residual[k] = rest[k] = diagonal[k] = 0;
    if (member < task.members) {
      column[k] = task.columns[member];
      const Variable variable = task.load(member, column[k]);
      residual[k] = variable.residual;
      rest[k] = variable.rest;
      diagonal[k] = task.row_of(member, column[k])[column[k]];
      set_weight(member, variable.weight, task.box(member, column[k]));
    }
  }

  Status status;
  for (;; ++status.iterations) {
    float top = -far;
    float bottom = far;
    int at = 0;
#pragma unroll
    for (int k = 0; k < Each; ++k) {
      if ((rises >> k & 1) != 0 && residual[k] >= top) {
        top = residual[k];
        at = k;
      }
      if ((falls >> k & 1) != 0) {
        bottom = fminf(bottom, residual[k]);
      }
    }
    const int bottom_key = warp_max(key_of(-bottom));
    const Solve::Candidate up = elect(block, thread, shared.candidates[0], key_of(top),
                                      at * threads + thread, [&](Solve::Candidate& own) {
                                        own.column = pick(column, at);
                                        own.bottom_key = bottom_key;
                                        own.weight = shared.weights[own.member];
                                        own.curvature = pick(diagonal, at);
                                      });
    status.top = value_of(up.key);
    status.bottom = -value_of(warp_max(shared.candidates[0][thread % (threads / 32)].bottom_key));
    if (!(status.gap() >= task.tolerance) || status.iterations == task.iterations) {
      break;
    }

    const float* const up_row = task.row_of(up.member, up.column);
    float with_up[Each];
#pragma unroll
    for (int k = 0; k < Each; ++k) {
      with_up[k] = up_row[column[k]];
    }
    float best = -1;
    float best_curvature = 1;
#pragma unroll
    for (int k = 0; k < Each; ++k) {
      const float drop = status.top - residual[k];
      const float curvature =
          fmaxf(up.curvature + diagonal[k] - 2 * with_up[k], Move::least_curvature);
      const float gain = __fdividef(drop * drop, curvature);
      if ((falls >> k & 1) != 0 && drop > 0 && gain >= best) {
        best = gain;
        best_curvature = curvature;
        at = k;
      }
    }
    const Solve::Candidate down = elect(block, thread, shared.candidates[1], key_of(best),
                                        at * threads + thread, [&](Solve::Candidate& own) {
                                          own.column = pick(column, at);
                                          own.weight = shared.weights[own.member];
                                          own.residual = pick(residual, at);
                                          own.curvature = best_curvature;
                                        });

    const float* const down_row = task.row_of(down.member, down.column);
#pragma unroll
    for (int k = 0; k < Each; ++k) {
      with_up[k] -= down_row[column[k]];
    }
    const Box up_box = task.box(up.member, up.column);
    const Box down_box = task.box(down.member, down.column);
    const Move move{up.weight, up_box.upper, down.weight, down_box.lower,
                    (status.top - down.residual) / down.curvature};
    if (up.member % threads == thread) {
      set_weight(up.member, move.risen, up_box);
    }
    if (down.member % threads == thread) {
      set_weight(down.member, move.fallen, down_box);
    }
#pragma unroll
    for (int k = 0; k < Each; ++k) {
      const float change = rest[k] - move.step * with_up[k];
      const float sum = residual[k] + change;
      rest[k] = change - (sum - residual[k]);
      residual[k] = sum;
    }
  }

#pragma unroll
  for (int k = 0; k < Each; ++k) {
    if (const int member = k * threads + thread; member < task.members) {
      task.store(member, column[k], {shared.weights[member], residual[k], rest[k]});
    }
  }
  if (thread == 0) {
    *task.status = status;
  }
}

template <class Block>
__device__ void Solve::run(Block& block) const {
  if (members <= 4 * threads) {
    iterate<4>(block, *this);
  } else {
    iterate<most / threads>(block, *this);
  }
}

template <class Block>
__device__ void Descend::run(Block& block) const {
  const int variable =
      (static_cast<int>(block.index()) - first) * threads + dense::fresh_thread(block);
  if (variable < count) {
    const std::ptrdiff_t stride = stride_for(count);
    double sum = 0;
#pragma unroll 32
    for (int member = 0; member < members; ++member) {
      sum += changes[member] * kernel[member * stride + variable];
    }
    lower(variable, sum);
  }
}

}  // namespace cagtp::kernels::svm
