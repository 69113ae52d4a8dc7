#pragma once

#include "kernels/learn/svm_gram.hpp"
#include "kernels/linalg/dense/product.cuh"
#include "kernels/warp.hpp"

namespace cagtp::kernels::svm {

/// Takes the place of the slices once the product is done.
struct TileNorms {
  float of_columns[Gram::tile_columns];
  float of_rows[Gram::tile_rows];
  bool doubts[Gram::threads / 32];  // by warp
};

/// The norms go through shared memory, since a load from the samples would wait for each store.
template <class Block>
__device__ void Gram::run(Block& block) const {
  static_assert(threads == tile_columns && threads / 32 == sizeof(std::uint64_t));
  const dense::Product<float> part = tile(block.index());
  auto sums = dense::sum_tile<tile_columns, tile_rows>(block, part);
  const Function own = function;
  const int thread = dense::fresh_thread(block);
  const float column_norm =
      thread / 4 * 4 < part.rows ? part.a.data[part.a.offset(thread, part.depth)] : 0;
  const float row_norm = thread < part.columns ? part.b.data[part.b.offset(thread, part.depth)] : 0;
  TileNorms& norms = *block.template shared<TileNorms>();
  block.sync();
  norms.of_columns[thread] = column_norm;
  if (thread < tile_rows) {
    norms.of_rows[thread] = row_norm;
  }
  block.sync();

  float least = 0;
  if (own.degree == 0) {
    sums.for_each([&](int column, int row, dense::Pack<float>& pack) {
      const dense::Pack<float> of_columns = dense::pack_at(norms.of_columns + column);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        pack.at[i] = own.radial(pack.at[i], of_columns.at[i] + norms.of_rows[row]);
        least = fminf(least, pack.at[i]);
      }
    });
  } else {
    sums.for_each([&](int /*column*/, int /*row*/, dense::Pack<float>& pack) {
#pragma unroll
      for (float& value : pack.at) {
        value = own.power(value);
      }
    });
  }
  sums.for_each([&](int column, int row, const dense::Pack<float>& pack) {
    if (column < part.rows && row < part.columns) {
      dense::pack_at(part.c + std::ptrdiff_t{row} * part.stride + column) = pack;
    }
  });

  const bool doubt = __any_sync(all_lanes, least < 0) != 0;
  if (thread % 32 == 0) {
    norms.doubts[thread / 32] = doubt;
  }
  block.sync();
  if (*reinterpret_cast<const std::uint64_t*>(norms.doubts) != 0) {
    settle(block, part);
  }
}

}  // namespace cagtp::kernels::svm
