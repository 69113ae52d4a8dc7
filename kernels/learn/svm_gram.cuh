#pragma once

#include "kernels/learn/svm_gram.hpp"
#include "kernels/linalg/dense/product.cuh"
#include "kernels/warp.hpp"

namespace cagtp::kernels::svm {

template <class Block>
__device__ void Gram::run(Block& block) const {
  const dense::Product<float> part = tile(block.index());
  const Function own = function;
  const float* const column_norms = part.a.data + part.a.offset(0, part.depth);
  const float* const row_norms = part.b.data + part.b.offset(0, part.depth);
  float least = 0;
  dense::compute_tile<tile_columns, tile_rows, true>(
      block, part, [&](int column, int row, dense::Pack<float> pack) {
        if (own.degree == 0) {
          const dense::Pack<float> norms = dense::pack_at(column_norms + column);
          const float norm = row_norms[row];
#pragma unroll
          for (int i = 0; i < 4; ++i) {
            pack.at[i] = own.radial(pack.at[i], norms.at[i] + norm);
            least = fminf(least, pack.at[i]);
          }
        } else {
#pragma unroll
          for (float& value : pack.at) {
            value = own.power(value);
          }
        }
        dense::pack_at(part.c + std::ptrdiff_t{row} * part.stride + column) = pack;
      });

  // The slices are no longer needed, so their memory holds one flag per warp.
  bool* const doubts = block.template shared<bool>();
  const int thread = dense::fresh_thread(block);
  const bool doubt = __any_sync(all_lanes, least < 0) != 0;
  if (thread % 32 == 0) {
    doubts[thread / 32] = doubt;
  }
  block.sync();
  static_assert(threads / 32 == sizeof(std::uint64_t));
  if (*block.template shared<std::uint64_t>() != 0) {
    settle(block, part);
  }
}

}  // namespace cagtp::kernels::svm
