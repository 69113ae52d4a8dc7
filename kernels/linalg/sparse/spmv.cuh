#pragma once

#include "kernels/linalg/sparse/spmv.hpp"
#include "kernels/warp.hpp"

namespace cagtp::kernels::sparse {

/// One element of each of `Count` vectors, fetched in one load.
template <class T, int Count>
struct alignas(Count * sizeof(T)) Elements {
  T of[Count];
};

/// A group of `lanes` threads per row. The next row's bounds are fetched during this one's sum.
/// Where `Lanes` gives their number, offsets become constants and the loop is far shorter.
template <int Threads, std::uint32_t Lanes = 0, class T, class Column, int Count>
__device__ void multiply_rows(const SplitCsr<T>& a, const Column* column_of,
                              const Elements<T, Count>* x, const Spmv<T>& task,
                              std::uint32_t y_stride, std::uint32_t thread) {
  const std::uint32_t lanes = Lanes != 0 ? Lanes : a.lanes;
  const std::uint32_t lane = thread & (lanes - 1);
  const int shift = __ffs(static_cast<int>(lanes)) - 1;
  const std::uint32_t step = static_cast<std::uint32_t>(Threads) >> shift;
  const auto bounds_of = [&](std::uint32_t row) {
    return row < task.end_row ? uint2{a.row_starts[row], a.row_starts[row + 1]} : uint2{0, 0};
  };
  std::uint32_t row = task.first_row + (thread >> shift);
  uint2 next = bounds_of(row);
  for (std::uint32_t base = task.first_row; base < task.end_row; base += step, row += step) {
    const uint2 bounds = next;
    next = bounds_of(row + step);
    T sums[Count] = {};
#pragma unroll 1
    for (std::uint32_t at = bounds.x + lane; at < bounds.y; at += depth * lanes) {
      const T* value_at = a.values + at;
      const Column* column_at = column_of + at;
      T values[depth];
      std::uint32_t columns[depth];
#pragma unroll
      for (int k = 0; k < depth; ++k) {
        const std::uint32_t ahead = k * lanes;
        values[k] = ahead < bounds.y - at ? value_at[ahead] : 0;
        columns[k] = ahead < bounds.y - at ? column_at[ahead] : 0;
      }
#pragma unroll
      for (int k = 0; k < depth; ++k) {
        const Elements<T, Count> factors = x[columns[k]];
#pragma unroll
        for (int v = 0; v < Count; ++v) {
          sums[v] += values[k] * factors.of[v];
        }
      }
    }
    if (Count == 2 && lanes > 1) {
      // Even lanes take over the first sum and odd lanes the second, which halves the shuffles.
      const bool odd = lane % 2 != 0;
      T sum = odd ? sums[Count - 1] : sums[0];
      sum += __shfl_xor_sync(all_lanes, odd ? sums[0] : sums[Count - 1], 1);
      sum = sum_near_first(lanes, sum, 2);
      if (lane < 2 && row < task.end_row) {
        task.y[lane * y_stride + row] = sum;
      }
    } else {
#pragma unroll
      for (int v = 0; v < Count; ++v) {
        const T sum = sum_near_first(lanes, sums[v]);
        if (lane == 0 && row < task.end_row) {
          task.y[v * y_stride + row] = sum;
        }
      }
    }
  }
}

/// Copies `Count` vectors to shared memory, interleaved.
template <int Count, class T, class Block>
__device__ const Elements<T, Count>* stage(Block& block, const T* x, std::uint32_t columns,
                                           std::uint32_t x_stride) {
  auto* staged = block.template shared<Elements<T, Count>>();
#pragma unroll 4
  for (std::uint32_t column = block.thread(); column < columns; column += block.threads()) {
    Elements<T, Count> elements;
#pragma unroll
    for (int v = 0; v < Count; ++v) {
      elements.of[v] = x[v * x_stride + column];
    }
    staged[column] = elements;
  }
  block.sync();
  return staged;
}

/// A warp a long row.
template <int Threads, class T>
__device__ void join_slices(const SplitCsr<T>& a, T* y, std::uint32_t thread) {
  for (std::uint32_t i = thread / 32; i < a.long_row_count; i += Threads / 32) {
    const LongRow row = a.long_rows[i];
    T sum = 0;
#pragma unroll 8
    for (std::uint32_t slice = row.first_slice + thread % 32; slice < row.end_slice; slice += 32) {
      sum += y[slice];
    }
    sum = sum_near_first(32, sum);
    if (thread % 32 == 0) {
      y[row.row] = sum;
    }
  }
}

template <class T>
template <class Block>
__device__ void Spmv<T>::run(Block& block) const {
  const Spmv task = *this;
  const SplitCsr<T> a = *task.matrix;
  const auto thread = static_cast<std::uint32_t>(block.thread());
  if (a.narrow_column_of != nullptr) {
    multiply_rows<threads>(a, a.narrow_column_of, stage<1>(block, task.x, a.columns, 0), task, 0,
                           thread);
  } else {
    multiply_rows<threads>(a, a.column_of, reinterpret_cast<const Elements<T, 1>*>(task.x), task, 0,
                           thread);
  }
  if (task.ended == nullptr) {
    return;
  }
  if (a.long_row_count > 0) {
    block.sync();
    join_slices<threads>(a, task.y, thread);
  }
  stamp_end(block, task.ended);
}

template <class T>
template <class Block>
__device__ void SpmvPair<T>::run(Block& block) const {
  const SpmvPair task = *this;
  const SplitCsr<T> a = *task.matrix;
  const auto thread = static_cast<std::uint32_t>(block.thread());
  const auto* staged = stage<2>(block, task.x, a.columns, task.x_stride);
  const Spmv<T> all_rows{.y = task.y, .end_row = a.rows};
  if (a.lanes == 4) {
    multiply_rows<threads, 4>(a, a.narrow_column_of, staged, all_rows, task.y_stride, thread);
  } else if (a.lanes == 8) {
    multiply_rows<threads, 8>(a, a.narrow_column_of, staged, all_rows, task.y_stride, thread);
  } else {
    multiply_rows<threads>(a, a.narrow_column_of, staged, all_rows, task.y_stride, thread);
  }
  if (a.long_row_count > 0) {
    block.sync();
    join_slices<threads>(a, task.y, thread);
    join_slices<threads>(a, task.y + task.y_stride, thread);
  }
  stamp_end(block, task.ended);
  if (thread == 0) {
    task.ended[1] = Stamp::now(block.processor());
  }
}

template <class T>
template <class Block>
__device__ void JoinSlices<T>::run(Block& block) const {
  join_slices<threads>(*matrix, y, static_cast<std::uint32_t>(block.thread()));
  stamp_end(block, ended);
}

}  // namespace cagtp::kernels::sparse
