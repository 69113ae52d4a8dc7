#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>

#include "engine/algorithms/cuda_library.hpp"
#include "engine/data/matrix.hpp"
#include "engine/runtime/buffer.hpp"

/// What the sparse experiments' `library` modes share on a GPU.
namespace cagtp::sparse {

template <class T>
inline constexpr cudaDataType data_type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

using SparseHandle = Owned<cusparseHandle_t>;
using SparseMatrix = Owned<cusparseSpMatDescr_t>;
using DenseVector = Owned<cusparseDnVecDescr_t>;

/// A cuBLAS handle with a workspace of its own, as graph capture needs.
class Blas {
 public:
  Blas(const Device& device, cudaStream_t stream, cublasPointerMode_t scalars);
  [[nodiscard]] cublasHandle_t get() const { return handle_.get(); }

 private:
  Buffer<std::byte> workspace_;
  Owned<cublasHandle_t> handle_;
};

/// A matrix on the device as plain CSR.
template <class T>
class DeviceCsr {
 public:
  DeviceCsr(const Device& device, const data::Matrix& matrix);

  /// cuSPARSE keeps its analysis in the descriptor, so each user needs its own.
  [[nodiscard]] SparseMatrix describe() const;
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }

 private:
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t entries_;
  Buffer<std::uint32_t> row_starts_;
  Buffer<std::uint32_t> column_of_;
  Buffer<T> values_;
};

/// cusparseSpMV on one stream, with its analysis done beforehand.
template <class T>
class LibrarySpmv {
 public:
  LibrarySpmv(const Device& device, const DeviceCsr<T>& matrix, cudaStream_t stream, T* x, T* y);
  void start(T* x, T* y);

 private:
  SparseHandle handle_;
  SparseMatrix matrix_;
  DenseVector x_;
  DenseVector y_;
  Buffer<std::byte> workspace_;
};

/// Which of `count` ways to do the same work is fastest. `run(way)` returns when it has ended.
std::size_t fastest_of(std::size_t count, const std::function<void(std::size_t)>& run);

}  // namespace cagtp::sparse
