#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include <cublas_v2.h>
#include <cusparse.h>

#include "engine/data/matrix.hpp"
#include "engine/runtime/buffer.hpp"
#include "engine/runtime/cuda/api.hpp"

/// The cuSPARSE or cuBLAS function of that name. The second macro sees it after cuBLAS's renaming.
#define CAGTP_LOADED(name) CAGTP_LOADED_AS(name)
#define CAGTP_LOADED_AS(name)                                                         \
  ([] {                                                                               \
    static void* const found = ::cagtp::experiments::sparse::library_function(#name); \
    return reinterpret_cast<std::add_pointer_t<decltype(name)>>(found);               \
  }())

/// Owners of cuSPARSE and cuBLAS objects. The calling thread's current GPU must be the device's.
namespace cagtp::experiments::sparse {

/// The libraries are loaded at first use, so that the program starts at once, and also where they
/// are missing. Throws Error if the library or the function is.
void* library_function(std::string_view name);

using detail::check;
void check(cusparseStatus_t status, const char* doing);
void check(cublasStatus_t status, const char* doing);

template <class T>
inline constexpr cudaDataType data_type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

struct Destroy {
  void operator()(cublasHandle_t handle) const;
  void operator()(cusparseHandle_t handle) const;
  void operator()(cusparseSpMatDescr_t matrix) const;
  void operator()(cusparseDnMatDescr_t matrix) const;
  void operator()(cusparseDnVecDescr_t vector) const;
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

using SparseHandle = Owned<cusparseHandle_t>;
using SparseMatrix = Owned<cusparseSpMatDescr_t>;
using DenseVector = Owned<cusparseDnVecDescr_t>;

SparseHandle sparse_handle(cudaStream_t stream);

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

}  // namespace cagtp::experiments::sparse
