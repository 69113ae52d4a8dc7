#include "kernels/linalg/dense/cholesky.hpp"

#include <cmath>
#include <cstring>

#include "kernels/linalg/dense/vector.hpp"

namespace cagtp::kernels::dense {
namespace {

template <class T>
using Tile = T[panel_width][panel_width];

template <class T>
void copy_tile(T* to, std::ptrdiff_t to_stride, const T* from, std::ptrdiff_t from_stride) {
  for (int j = 0; j < panel_width; ++j) {
    std::memcpy(to + j * to_stride, from + j * from_stride, panel_width * sizeof(T));
  }
}

/// Subtracts from column j of `x` its earlier columns, weighted by row j of `factor`.
template <class T>
[[gnu::always_inline]] inline void eliminate_in(Tile<T>& x, const Tile<T>& factor, int j) {
  for (int i = 0; i < panel_width; i += 8 * vector_size<T>) {
    Vector<T> sums[8];
    std::memcpy(sums, &x[j][i], sizeof sums);
    for (int k = 0; k < j; ++k) {
#pragma GCC unroll 8
      for (int v = 0; v < 8; ++v) {
        Vector<T> earlier;
        std::memcpy(&earlier, &x[k][i + v * vector_size<T>], sizeof earlier);
        sums[v] -= earlier * factor[k][j];
      }
    }
    std::memcpy(&x[j][i], sums, sizeof sums);
  }
}

CAGTP_FOR_EACH_CPU void eliminate(Tile<float>& x, const Tile<float>& factor, int j) {
  eliminate_in(x, factor, j);
}
CAGTP_FOR_EACH_CPU void eliminate(Tile<double>& x, const Tile<double>& factor, int j) {
  eliminate_in(x, factor, j);
}

template <class T>
void scale(T (&column)[panel_width], T by) {
  for (T& value : column) {
    value *= by;
  }
}

}  // namespace

template <class T>
void Potrf<T>::run_on_cpu(Core& core) const {
  const Product<T> own = this->update();
  multiply_on_cpu(own);
  Tile<T> x;
  copy_tile(x[0], panel_width, own.c, own.stride);
  for (int j = 0; j < panel_width; ++j) {
    eliminate(x, x, j);
    const T pivot = x[j][j];
    if (pivot <= 0 || !std::isfinite(pivot)) {
      core.fail(bad_pivot, this->column * panel_width + j);
      return;
    }
    std::fill_n(x[j], j, T{0});
    scale(x[j], 1 / std::sqrt(pivot));
  }
  copy_tile(own.c, own.stride, x[0], panel_width);
}

template <class T>
void Trsm<T>::run_on_cpu(Core& /*core*/) const {
  const Product<T> own = this->update();
  multiply_on_cpu(own);
  Tile<T> x;
  Tile<T> factor;
  copy_tile(x[0], panel_width, own.c, own.stride);
  copy_tile(factor[0], panel_width, this->tile(this->column, this->column), own.stride);
  for (int j = 0; j < panel_width; ++j) {
    eliminate(x, factor, j);
    scale(x[j], 1 / factor[j][j]);
  }
  copy_tile(own.c, own.stride, x[0], panel_width);
}

template struct Potrf<float>;
template struct Potrf<double>;
template struct Trsm<float>;
template struct Trsm<double>;

}  // namespace cagtp::kernels::dense
