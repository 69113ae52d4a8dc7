#pragma once

#include "kernels/linalg/dense/product.hpp"

namespace cagtp::dense {

/// Eigen's routines on one thread, as compiled for one kind of CPU.
template <class T>
struct EigenCalls {
  void (*multiply)(const kernels::dense::Product<T>& product);
  /// Factors a block in place. Returns the first column with a bad pivot, or -1.
  int (*factor)(T* block, int size, int stride);
  /// Replaces X, of `rows` × `size`, by X·L⁻ᵀ.
  void (*solve)(const T* factor, T* x, int rows, int size, int stride);
};

namespace plain {
template <class T>
EigenCalls<T> eigen_calls();
}
namespace avx2 {
template <class T>
EigenCalls<T> eigen_calls();
}

}  // namespace cagtp::dense
