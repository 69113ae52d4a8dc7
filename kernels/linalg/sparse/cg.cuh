#pragma once

#include "kernels/linalg/sparse/cg.hpp"
#include "kernels/warp.hpp"

namespace cagtp::kernels::cg {

using sparse::depth;

__device__ inline Sums sum_over_warp(const Sums& sums) {
  return {sum_near_first(32, sums.ru), sum_near_first(32, sums.wu), sum_near_first(32, sums.rr)};
}

/// One thread's next few entries of a row, with the rows that they point to.
template <class T>
struct Gathered {
  T values[depth];
  Row<T> rows[depth];

  __device__ Gathered(const Iterate<T>& task, std::uint32_t at, std::uint32_t end,
                      std::uint32_t stride) {
    std::uint32_t columns[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const std::uint32_t entry = at + k * stride;
      columns[k] = entry < end ? task.column_of()[entry] : 0;
      values[k] = entry < end ? task.values[entry] : 0;
    }
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      rows[k] = at + k * stride < end ? task.rows_of(task.side)[columns[k]] : Row<T>{};
    }
  }

  [[nodiscard]] __device__ T times_u(T alpha, T beta) const {
    T sum = 0;
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      sum += values[k] * rows[k].stepped(alpha, beta).u();
    }
    return sum;
  }
};

template <class T>
__device__ T sum_entries(const Iterate<T>& task, std::uint32_t at, std::uint32_t end,
                         std::uint32_t stride, T alpha, T beta) {
  T sum = 0;
#pragma unroll 1
  for (; at < end; at += depth * stride) {
    sum += Gathered<T>{task, at, end, stride}.times_u(alpha, beta);
  }
  return sum;
}

/// By one warp. The first task also keeps the record.
template <class T>
__device__ void find_scalars(const Iterate<T>& task, bool first_task, std::uint32_t lane,
                             Scalars& found) {
  const Scalars last = task.control->scalars[task.side];
  const Goal goal = task.control->goal;
  Sums sums{};
  for (std::uint32_t base = lane; base < task.tasks; base += 4 * 32) {
    Sums parts[4];
#pragma unroll
    for (std::uint32_t k = 0; k < 4; ++k) {
      parts[k] = base + k * 32 < task.tasks ? task.sums_of(task.side)[base + k * 32] : Sums{};
    }
#pragma unroll
    for (const Sums& part : parts) {
      sums += part;
    }
  }
  sums = sum_over_warp(sums);
  if (lane == 0) {
    const Scalars next = goal.after(last, sums);
    found = next;
    if (first_task) {
      task.control->scalars[1 - task.side] = next;
      goal.record(last, sums, next);
    }
  }
}

template <class T>
template <class Block>
__device__ void Iterate<T>::run(Block& block) const {
  const Iterate task = *this;
  Shared& shared = *block.template shared<Shared>();
  const auto thread = static_cast<std::uint32_t>(block.thread());
  const bool has_rows = thread < row_threads;
  const std::uint32_t width = task.lanes;
  const std::uint32_t lane = thread & (width - 1);
  const int shift = __ffs(static_cast<int>(width)) - 1;
  const std::uint32_t first = block.index() * task.rows_a_task;
  const std::uint32_t end_row = min(first + task.rows_a_task, task.rows);
  if (!has_rows) {
    find_scalars(task, block.index() == 0, thread % 32, shared.scalars);
  }

  Sums sums{};
  for (std::uint32_t base = first; base < end_row; base += std::uint32_t{row_threads} >> shift) {
    const std::uint32_t row = base + (thread >> shift);
    const bool active = has_rows && row < end_row;
    const bool writes = active && lane == 0;
    const std::uint32_t begin = active ? task.row_starts()[row] : 0;
    const std::uint32_t end = active ? task.row_starts()[row + 1] : 0;
    const Row<T> old = writes ? task.rows_of(task.side)[row] : Row<T>{};
    const Own<T> mine = writes ? task.own()[row] : Own<T>{};
    const Gathered<T> head{task, begin + lane, end, width};
    // The loads above need no scalars, so they are in flight while those are found.
    if (base == first) {
      block.sync();
    }
    if (shared.scalars.status != Status::running) {
      return;
    }
    const auto alpha = static_cast<T>(shared.scalars.alpha);
    const auto beta = static_cast<T>(shared.scalars.beta);

    T w = head.times_u(alpha, beta);
    const std::uint32_t rest = begin + depth * width;
    if (__any_sync(all_lanes, rest < end) != 0) {
      const bool is_long = end - begin > 8 * depth * width;
      if (!is_long) {
        w += sum_entries(task, rest + lane, end, width, alpha, beta);
      }
      // The whole warp takes the rest of each long row.
      for (unsigned left = __ballot_sync(all_lanes, is_long && lane == 0); left != 0;
           left &= left - 1) {
        const int owner = __ffs(static_cast<int>(left)) - 1;
        const T part =
            sum_near_first(32, sum_entries(task, __shfl_sync(all_lanes, rest, owner) + thread % 32,
                                           __shfl_sync(all_lanes, end, owner), 32, alpha, beta));
        w += static_cast<int>(thread % 32) == owner ? part : 0;
      }
    }
    w = sum_near_first(width, w);
    if (writes) {
      sums += task.finish_row(row, old, mine, w, alpha, beta);
    }
  }

  sums = sum_over_warp(sums);
  if (has_rows && thread % 32 == 0) {
    shared.sums[0][thread / 32] = sums.ru;
    shared.sums[1][thread / 32] = sums.wu;
    shared.sums[2][thread / 32] = sums.rr;
  }
  block.sync();
  if (thread == 0) {
    Sums total{};
#pragma unroll
    for (int warp = 0; warp < row_threads / 32; ++warp) {
      total += {shared.sums[0][warp], shared.sums[1][warp], shared.sums[2][warp]};
    }
    task.sums_of(1 - task.side)[block.index()] = total;
  }
}

}  // namespace cagtp::kernels::cg
