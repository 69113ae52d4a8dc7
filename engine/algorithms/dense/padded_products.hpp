#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "engine/algorithms/cuda_library.hpp"
#include "engine/algorithms/dense/library.hpp"
#include "engine/runtime/buffer.hpp"

namespace cagtp::dense {

/// A copy of many products, each filled up with zeros to the largest shape, for one strided call.
template <class T>
class PaddedProducts {
 public:
  explicit PaddedProducts(std::vector<Product<T>> products) : products_{std::move(products)} {
    for (const Product<T>& p : products_) {
      rows_ = std::max(rows_, kernels::dense::stride_for<T>(p.rows));
      columns_ = std::max(columns_, p.columns);
      depth_ = std::max(depth_, kernels::dense::stride_for<T>(p.depth));
    }
  }

  [[nodiscard]] std::size_t bytes() const { return products_.size() * values() * sizeof(T); }

  void fill(const Device& device, cudaStream_t stream) {
    matrices_ = {device, products_.size() * values()};
    check(cudaMemsetAsync(matrices_.data(), 0, bytes(), stream), "padding the products");
    for (T* own = matrices_.data(); const Product<T>& p : products_) {
      copy(own, rows_, p.a.data, p.a.stride, p.rows, p.depth, stream);
      copy(own + b_at(), depth_, p.b.data, p.b.stride, p.depth, p.columns, stream);
      own += values();
    }
  }

  void multiply(cublasHandle_t blas) {
    const auto gemm = routine_for<T>(CAGTP_LOADED(cublasSgemmStridedBatched),
                                     CAGTP_LOADED(cublasDgemmStridedBatched));
    const T one = 1;
    const T zero = 0;
    const auto apart = static_cast<long long>(values());
    T* const first = matrices_.data();
    check(gemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, rows_, columns_, depth_, &one, first, rows_, apart,
               first + b_at(), depth_, apart, &zero, first + c_at(), rows_, apart,
               static_cast<int>(products_.size())),
          "multiplying");
  }

  /// Copies each result to where its product has C.
  void collect(cudaStream_t stream) {
    for (const T* own = matrices_.data(); const Product<T>& p : products_) {
      copy(p.c, p.stride, own + c_at(), rows_, p.rows, p.columns, stream);
      own += values();
    }
  }

 private:
  [[nodiscard]] std::size_t b_at() const { return static_cast<std::size_t>(rows_) * depth_; }
  [[nodiscard]] std::size_t c_at() const {
    return b_at() + static_cast<std::size_t>(depth_) * columns_;
  }
  [[nodiscard]] std::size_t values() const {
    return c_at() + static_cast<std::size_t>(rows_) * columns_;
  }

  static void copy(T* to, int to_stride, const T* from, int from_stride, int rows, int columns,
                   cudaStream_t stream) {
    check(cudaMemcpy2DAsync(to, to_stride * sizeof(T), from, from_stride * sizeof(T),
                            rows * sizeof(T), columns, cudaMemcpyDefault, stream),
          "copying a padded product");
  }

  std::vector<Product<T>> products_;
  int rows_ = 0;
  int columns_ = 0;
  int depth_ = 0;
  Buffer<T> matrices_;
};

}  // namespace cagtp::dense
