#pragma once

#include "kernels/linalg/dense/sums.cuh"

/// One tile of a product, by a block of `tile_threads`.
namespace cagtp::kernels::dense {

/// Brings one slice of an operand after another into shared memory as [k][line], whichever way it
/// is stored. What lies outside the operand becomes zeros.
template <class T, int Lines, int Depth>
class SliceReader {
  static constexpr int stride = Lines + 4;
  // Stored by line: threads take packs of lines, `k_at_once` values of k at a time.
  static constexpr int packs = Lines / pack_size<T>;
  static constexpr int k_at_once = tile_threads / packs;
  // Stored by k: neighbouring threads take the single values of one 32-byte sector.
  static constexpr int sector = 2 * pack_size<T>;
  static constexpr int lines_at_once = tile_threads / sector;

 public:
  __device__ SliceReader(const Operand<T>& operand, int lines, int thread)
      : k_major_{operand.k_major}, k_{k_major_ ? thread % sector : thread / packs} {
    const int line = k_major_ ? thread / sector : thread % packs * pack_size<T>;
    from_ = operand.data + operand.offset(line, k_);
    jump_ = std::ptrdiff_t{operand.stride} * (k_major_ ? lines_at_once : k_at_once);
    to_ = k_ * stride + line;
    lines_left_ = lines - line;
  }

  /// `Whole` promises that the slice lies inside the operand.
  template <bool Whole>
  __device__ void read(T* slice, int depth_left) {
    T* to = slice + to_;
    if (k_major_) {
      const T* from = from_;
#pragma unroll
      for (int line = 0; line < Lines; line += lines_at_once, from += jump_) {
#pragma unroll
        for (int k = 0; k < Depth; k += sector) {
          start_copy<T>(to + k * stride + line, from + k,
                        Whole || (line < lines_left_ && k_ + k < depth_left));
        }
      }
      from_ += Depth;
    } else {
#pragma unroll
      for (int k = 0; k < Depth; k += k_at_once, from_ += jump_) {
        start_copy<Pack<T>>(to + k * stride, from_,
                            Whole || (lines_left_ > 0 && k_ + k < depth_left));
      }
    }
  }

 private:
  bool k_major_;
  int k_;
  int to_;
  int lines_left_;
  const T* from_;
  std::ptrdiff_t jump_;
};

/// The same values in registers of their own. A store needs a pack in adjacent registers, and sums
/// that lay so would share a register bank with a factor in many multiplications.
template <class T>
__device__ Pack<T> moved(Pack<T> pack) {
#pragma unroll
  for (T& value : pack.at) {
    value += T{0};
  }
  return pack;
}

template <class T>
__device__ Pack<T> negated(Pack<T> pack) {
#pragma unroll
  for (T& value : pack.at) {
    value = -value;
  }
  return pack;
}

/// This thread's part of the tile, negated if that `subtracts`. Other threads may still be reading
/// shared memory afterwards.
template <int Rows, int Columns, class T, class Block>
__device__ __forceinline__ Sums<T, Rows, Columns> sum_tile(Block& block, const Product<T>& tile) {
  using Shape = Slice<T, Rows, Columns>;
  const int thread = fresh_thread(block);
  T* const slices = block.template shared<T>();
  SliceReader<T, Rows, Shape::depth> a{tile.a, tile.rows, thread};
  SliceReader<T, Columns, Shape::depth> b{tile.b, tile.columns, thread};
  const bool whole = tile.rows == Rows && tile.columns == Columns;
  int unread = tile.depth;
  const auto read_into = [&](int place) {
    T* const slice = slices + place * Shape::values;
    if (whole && unread >= Shape::depth) {
      a.template read<true>(slice, unread);
      b.template read<true>(slice + Shape::b_at, unread);
    } else if (unread > 0) {
      a.template read<false>(slice, unread);
      b.template read<false>(slice + Shape::b_at, unread);
    }
    unread -= Shape::depth;
    close_copies();
  };

  const bool overlaps = shared_bytes_given() >= slices_in_flight * Shape::bytes;
#pragma unroll 1
  for (int place = 0; overlaps && place + 1 < slices_in_flight; ++place) {
    read_into(place);
  }

  // C − A·B is −(−C + A·B), and C is then fetched while the first slices are.
  Sums<T, Rows, Columns> sums{thread};
  if (tile.subtracts) {
    sums.for_each([&](int row, int column, Pack<T>& pack) {
      if (row < tile.rows && column < tile.columns) {
        pack = negated(pack_at(tile.c + std::ptrdiff_t{column} * tile.stride + row));
      }
    });
  }

  int place = slices_in_flight - 1;
  const auto next = [&] {
    place = overlaps && place + 1 < slices_in_flight ? place + 1 : 0;
    await_copies<slices_in_flight - 2>();
    block.sync();
    if (!overlaps) {
      read_into(0);
      await_copies<0>();
      block.sync();
    }
    return slices + place * Shape::values;
  };
  sums.add(tile.depth, next, [&] {
    if (overlaps) {
      read_into((place == 0 ? slices_in_flight : place) - 1);
    }
  });
  return sums;
}

/// Computes the tile, and hands it to take(row, column, pack) instead of storing it. Other threads
/// may still be reading shared memory then, unless `Syncs`.
template <int Rows, int Columns, bool Syncs, class T, class Block, class Take>
__device__ __forceinline__ void compute_tile(Block& block, const Product<T>& tile, Take take) {
  auto sums = sum_tile<Rows, Columns>(block, tile);
  if constexpr (Syncs) {
    block.sync();
  }
  sums.for_each([&](int row, int column, const Pack<T>& pack) {
    if (row < tile.rows && column < tile.columns) {
      take(row, column, tile.subtracts ? negated(pack) : moved(pack));
    }
  });
}

template <int Rows, int Columns, class T, class Block>
__device__ __forceinline__ void multiply_tile(Block& block, const Product<T>& tile) {
  compute_tile<Rows, Columns, false>(block, tile, [&](int row, int column, const Pack<T>& pack) {
    pack_at(tile.c + std::ptrdiff_t{column} * tile.stride + row) = pack;
  });
}

}  // namespace cagtp::kernels::dense
