#include "engine/algorithms/dense/eigen.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace cagtp::dense::CAGTP_EIGEN_COPY {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using View = Eigen::Map<Matrix<T>, 0, Eigen::OuterStride<>>;

template <class T>
View<T> view(const T* data, int rows, int columns, int stride) {
  return {const_cast<T*>(data), rows, columns, Eigen::OuterStride<>{stride}};
}

template <class T>
void multiply(const kernels::dense::Product<T>& p) {
  View<T> c = view(p.c, p.rows, p.columns, p.stride);
  if (!p.subtracts) {
    c.setZero();
  }
  const auto add = [&](const auto& a) {
    const T sign = p.subtracts ? -1 : 1;
    if (p.b.k_major) {
      c.noalias() += sign * a * view(p.b.data, p.depth, p.columns, p.b.stride);
    } else {
      c.noalias() += sign * a * view(p.b.data, p.columns, p.depth, p.b.stride).transpose();
    }
  };
  if (p.a.k_major) {
    add(view(p.a.data, p.depth, p.rows, p.a.stride).transpose());
  } else {
    add(view(p.a.data, p.rows, p.depth, p.a.stride));
  }
}

/// The routine behind Eigen::LLT, which itself does not tell the column.
template <class T>
int factor(T* block, int size, int stride) {
  View<T> a = view(block, size, size, stride);
  return static_cast<int>(Eigen::internal::llt_inplace<T, Eigen::Lower>::unblocked(a));
}

template <class T>
void solve(const T* factor, T* x, int rows, int size, int stride) {
  view(factor, size, size, stride)
      .transpose()
      .template triangularView<Eigen::Upper>()
      .template solveInPlace<Eigen::OnTheRight>(view(x, rows, size, stride));
}

}  // namespace

template <class T>
EigenCalls<T> eigen_calls() {
  return {multiply<T>, factor<T>, solve<T>};
}

template EigenCalls<float> eigen_calls();
template EigenCalls<double> eigen_calls();

}  // namespace cagtp::dense::CAGTP_EIGEN_COPY
