#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/linalg/sparse/cg.hpp"
#include "kernels/warp.hpp"

namespace cagtp::kernels::cg {

using sparse::depth;

__device__ inline Sums sum_over_warp(const Sums& sums) {
  return {sum_near_first(32, sums.ru), sum_near_first(32, sums.wu), sum_near_first(32, sums.rr)};
}

/// The matrix by its own numbers of rows and entries, though a task's part may lie on the chip.
template <class T>
struct Matrix {
  const std::uint32_t* row_starts;
  const std::uint32_t* column_of;
  const T* values;
};

/// One thread's next few entries of a row.
template <class T>
struct Entries {
  static constexpr std::uint32_t none = UINT32_MAX;

  T values[depth];
  std::uint32_t columns[depth];

  __device__ Entries(const Matrix<T>& matrix, std::uint32_t at, std::uint32_t end,
                     std::uint32_t stride) {
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const std::uint32_t entry = at + k * stride;
      columns[k] = entry < end ? matrix.column_of[entry] : none;
      values[k] = entry < end ? matrix.values[entry] : 0;
    }
  }
};

/// A thread's row, and the first of its entries there. Both are empty if it has no row.
template <class T>
struct RowHead {
  std::uint32_t begin;
  std::uint32_t end;
  Entries<T> entries;

  __device__ RowHead(const Matrix<T>& matrix, bool active, std::uint32_t row, std::uint32_t lane,
                     std::uint32_t lanes)
      : begin{active ? matrix.row_starts[row] : 0},
        end{active ? matrix.row_starts[row + 1] : 0},
        entries{matrix, begin + lane, end, lanes} {}
};

template <class T>
struct Fetched {
  Matrix<T> matrix;
  RowHead<T> head;
};

/// Entries with the rows that they point to.
template <class T>
struct Gathered {
  T values[depth];
  Row<T> rows[depth];

  __device__ Gathered(const Iterate<T>& task, const Entries<T>& entries) {
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const std::uint32_t column = entries.columns[k];
      values[k] = entries.values[k];
      rows[k] = column != Entries<T>::none ? task.rows_of(task.side)[column] : Row<T>{};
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
__device__ T sum_entries(const Iterate<T>& task, const Matrix<T>& matrix, std::uint32_t at,
                         std::uint32_t end, std::uint32_t stride, T alpha, T beta) {
  T sum = 0;
#pragma unroll 1
  for (; at < end; at += depth * stride) {
    sum += Gathered<T>{task, {matrix, at, end, stride}}.times_u(alpha, beta);
  }
  return sum;
}

/// By the last warp. The first task also keeps the record.
template <class T, class Block>
__device__ void find_scalars(const Iterate<T>& task, Block& block, const Kept<Scalars>& scalars) {
  auto& shared = *block.template shared<typename Iterate<T>::Shared>();
  const Scalars last = scalars[0];
  detail::await_copies<0>();
  __syncwarp();
  const Goal goal = shared.goal;
  const Sums sums = named(block.total(task.sums_of(task.side), task.tasks));
  if (block.thread() == Iterate<T>::row_threads) {
    const Scalars next = goal.after(last, sums);
    shared.scalars = next;
    scalars.set(0, next);
    if (block.index() == 0) {
      goal.record(last, sums, next);
    }
  }
}

/// What a thread loads of its row before it needs the scalars.
template <class T>
struct Loaded {
  Row<T> old;
  Own<T> mine;
  Gathered<T> gathered;

  __device__ Loaded(const Iterate<T>& task, const RowHead<T>& head, std::uint32_t row, bool writes)
      : old{writes ? task.rows_of(task.side)[row] : Row<T>{}},
        mine{writes ? task.own()[row] : Own<T>{}},
        gathered{task, head.entries} {}
};

/// By a warp: the entries of its rows beyond their heads.
template <class T>
__device__ T sum_tails(const Iterate<T>& task, const Matrix<T>& matrix, std::uint32_t begin,
                       std::uint32_t end, T alpha, T beta) {
  const std::uint32_t width = task.lanes;
  const std::uint32_t lane = threadIdx.x & (width - 1);
  const std::uint32_t rest = begin + depth * width;
  const bool is_long = end - begin > 8 * depth * width;
  T w = is_long ? 0 : sum_entries(task, matrix, rest + lane, end, width, alpha, beta);
  // The whole warp takes the rest of each long row.
  for (unsigned left = __ballot_sync(all_lanes, is_long && lane == 0); left != 0;
       left &= left - 1) {
    const int owner = __ffs(static_cast<int>(left)) - 1;
    const T part = sum_near_first(
        32, sum_entries(task, matrix, __shfl_sync(all_lanes, rest, owner) + threadIdx.x % 32,
                        __shfl_sync(all_lanes, end, owner), 32, alpha, beta));
    w += static_cast<int>(threadIdx.x % 32) == owner ? part : 0;
  }
  return w;
}

/// By a warp: finishes its rows, and returns each thread's share of the sums.
template <class T>
__device__ Sums finish_rows(const Iterate<T>& task, const Matrix<T>& matrix, const RowHead<T>& head,
                            const Loaded<T>& loaded, std::uint32_t row, bool writes, T alpha,
                            T beta) {
  T w = loaded.gathered.times_u(alpha, beta);
  if (__any_sync(all_lanes, head.begin + depth * task.lanes < head.end) != 0) {
    w += sum_tails(task, matrix, head.begin, head.end, alpha, beta);
  }
  if (task.lanes > 1) {
    w = sum_near_first(task.lanes, w);
  }
  return writes ? task.finish_row(row, loaded.old, loaded.mine, w, alpha, beta) : Sums{};
}

/// A launch reads each entry once, so it gains nothing from a copy.
template <class T>
template <class Block>
__device__ Fetched<T> Iterate<T>::prologue(Block& block) const {
  const auto thread = static_cast<std::uint32_t>(block.thread());
  const std::uint32_t first = block.index() * rows_a_task;
  const std::uint32_t end_row = min(first + rows_a_task, rows);
  Matrix<T> matrix{row_starts(), column_of(), values};
  if (block.keeps()) {
    matrix.row_starts = block.keep(row_starts() + first, end_row - first + 1).data() - first;
    const std::uint32_t begin = matrix.row_starts[first];
    const std::uint32_t count = matrix.row_starts[end_row] - begin;
    matrix.column_of = block.keep(column_of() + begin, count).data() - begin;
    matrix.values = block.keep(values + begin, count).data() - begin;
  }
  const std::uint32_t row = first + (thread >> (__ffs(lanes) - 1));
  const bool has_rows = thread < row_threads;
  if (const std::uint32_t half = thread - row_threads; half < 2) {
    static_assert(sizeof(Goal) == 2 * sizeof(uint4));
    detail::start_copy<uint4>(
        reinterpret_cast<uint4*>(&block.template shared<Shared>()->goal) + half,
        reinterpret_cast<const uint4*>(&control->goal) + half);
  }
  detail::close_copies();
  return {matrix, {matrix, has_rows && row < end_row, row, thread & (lanes - 1U), lanes}};
}

/// The two kinds of warp take separate ways to the same barriers, so neither holds the other's
/// registers.
template <class T>
template <class Block>
__device__ void Iterate<T>::run(Block& block, const Fetched<T>& fetched) const {
  const Iterate task = *this;
  Shared& shared = *block.template shared<Shared>();
  const auto thread = static_cast<std::uint32_t>(block.thread());
  Scalars* const own = task.scalars() + block.index();
  const Kept<Scalars> scalars = block.keeps() ? block.keep(own, 1) : Kept<Scalars>{own, {}, false};
  if (thread >= row_threads) {
    find_scalars(task, block, scalars);
    block.sync();
  } else {
    const std::uint32_t lane = thread & (task.lanes - 1U);
    const int shift = __ffs(task.lanes) - 1;
    const std::uint32_t step = std::uint32_t{row_threads} >> shift;
    const std::uint32_t first = block.index() * task.rows_a_task;
    const std::uint32_t end_row = min(first + task.rows_a_task, task.rows);
    const std::uint32_t row = first + (thread >> shift);
    // These loads need no scalars, so they are in flight while those are found.
    const Loaded<T> loaded{task, fetched.head, row, row < end_row && lane == 0};
    block.sync();
    Sums sums{};
    if (shared.scalars.status == Status::running) {
      const auto alpha = static_cast<T>(shared.scalars.alpha);
      const auto beta = static_cast<T>(shared.scalars.beta);
      sums = finish_rows(task, fetched.matrix, fetched.head, loaded, row,
                         row < end_row && lane == 0, alpha, beta);
#pragma unroll 1
      for (std::uint32_t on = step; first + on < end_row; on += step) {
        const bool active = row + on < end_row;
        const RowHead<T> head{fetched.matrix, active, row + on, lane, task.lanes};
        sums += finish_rows(task, fetched.matrix, head, {task, head, row + on, active && lane == 0},
                            row + on, active && lane == 0, alpha, beta);
      }
    }
    sums = sum_over_warp(sums);
    if (thread % 32 == 0) {
      shared.sums[0][thread / 32] = sums.ru;
      shared.sums[1][thread / 32] = sums.wu;
      shared.sums[2][thread / 32] = sums.rr;
    }
  }
  block.sync();
  if (thread == 0) {
    cagtp::Sums total;
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const double* const of = shared.sums[i];
      static_assert(row_threads / 32 == 7);
      total.at[i] = ((of[0] + of[1]) + (of[2] + of[3])) + ((of[4] + of[5]) + of[6]);
    }
    block.contribute(task.sums_of(1 - task.side), total);
  }
}

}  // namespace cagtp::kernels::cg
