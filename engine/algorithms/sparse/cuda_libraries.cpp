#include "engine/algorithms/sparse/cuda_libraries.hpp"

#include <algorithm>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::sparse {
namespace {

constexpr std::size_t blas_workspace_bytes = std::size_t{4} << 20U;

/// Never empty, because cuSPARSE refuses a null pointer.
template <class To, class From>
Buffer<To> upload(const Device& device, const std::vector<From>& values) {
  std::vector<To> copy(values.begin(), values.end());
  copy.resize(std::max<std::size_t>(copy.size(), 1));
  return {device, copy};
}

template <class T>
DenseVector dense_vector(std::int64_t size, T* values) {
  cusparseDnVecDescr_t vector = nullptr;
  check(CAGTP_LOADED(cusparseCreateDnVec)(&vector, size, values, data_type<T>),
        "describing a vector");
  return DenseVector{vector};
}

}  // namespace

Blas::Blas(const Device& device, cudaStream_t stream, cublasPointerMode_t scalars)
    : workspace_{device, blas_workspace_bytes}, handle_{blas_handle(stream)} {
  check(CAGTP_LOADED(cublasSetWorkspace)(get(), workspace_.data(), workspace_.size()),
        "taking its workspace");
  check(CAGTP_LOADED(cublasSetPointerMode)(get(), scalars), "choosing where scalars are");
}

template <class T>
DeviceCsr<T>::DeviceCsr(const Device& device, const data::Matrix& matrix)
    : rows_{static_cast<std::int64_t>(matrix.rows)},
      columns_{static_cast<std::int64_t>(matrix.columns)},
      entries_{static_cast<std::int64_t>(matrix.entries())},
      row_starts_{device, matrix.row_starts},
      column_of_{upload<std::uint32_t>(device, matrix.column_of)},
      values_{upload<T>(device, matrix.values)} {}

template <class T>
SparseMatrix DeviceCsr<T>::describe() const {
  cusparseSpMatDescr_t matrix = nullptr;
  check(CAGTP_LOADED(cusparseCreateCsr)(&matrix, rows_, columns_, entries_, row_starts_.data(),
                                        column_of_.data(), values_.data(), CUSPARSE_INDEX_32I,
                                        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, data_type<T>),
        "describing the matrix");
  return SparseMatrix{matrix};
}

template <class T>
LibrarySpmv<T>::LibrarySpmv(const Device& device, const DeviceCsr<T>& matrix, cudaStream_t stream,
                            T* x, T* y)
    : handle_{sparse_handle(stream)},
      matrix_{matrix.describe()},
      x_{dense_vector(matrix.columns(), x)},
      y_{dense_vector(matrix.rows(), y)} {
  const T one = 1;
  const T zero = 0;
  std::size_t bytes = 0;
  check(CAGTP_LOADED(cusparseSpMV_bufferSize)(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                                              matrix_.get(), x_.get(), &zero, y_.get(),
                                              data_type<T>, CUSPARSE_SPMV_CSR_ALG1, &bytes),
        "sizing SpMV's workspace");
  workspace_ = {device, bytes + 1};
  check(CAGTP_LOADED(cusparseSpMV_preprocess)(
            handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), x_.get(), &zero,
            y_.get(), data_type<T>, CUSPARSE_SPMV_CSR_ALG1, workspace_.data()),
        "analysing the matrix");
  check(cudaStreamSynchronize(stream), "analysing the matrix");
}

template <class T>
void LibrarySpmv<T>::start(T* x, T* y) {
  const T one = 1;
  const T zero = 0;
  check(CAGTP_LOADED(cusparseDnVecSetValues)(x_.get(), x), "choosing a vector");
  check(CAGTP_LOADED(cusparseDnVecSetValues)(y_.get(), y), "choosing a vector");
  check(CAGTP_LOADED(cusparseSpMV)(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                                   matrix_.get(), x_.get(), &zero, y_.get(), data_type<T>,
                                   CUSPARSE_SPMV_CSR_ALG1, workspace_.data()),
        "multiplying a vector");
}

std::size_t fastest_of(std::size_t count, const std::function<void(std::size_t)>& run) {
  std::vector<trace::Time> best(count, INT64_MAX);
  for (int repeat = 0; repeat < 4; ++repeat) {
    for (std::size_t way = 0; way < count; ++way) {
      const trace::Time began = trace::now();
      run(way);
      best[way] = std::min(best[way], trace::now() - began);
    }
  }
  return static_cast<std::size_t>(std::ranges::min_element(best) - best.begin());
}

template class DeviceCsr<float>;
template class DeviceCsr<double>;
template class LibrarySpmv<float>;
template class LibrarySpmv<double>;

}  // namespace cagtp::sparse
