#include "engine/experiments/mixed/spmm.hpp"

#include <utility>

namespace cagtp::experiments::mix {
namespace {

constexpr auto as_stored = CUSPARSE_OPERATION_NON_TRANSPOSE;

template <class T>
constexpr T one = 1;
template <class T>
constexpr T zero = 0;

}  // namespace

template <class T>
Spmm<T>::Spmm(const Device& device, const Workload<T>& workload, const sparse::DeviceCsr<T>& matrix,
              cudaStream_t stream)
    : workload_{workload},
      count_{workload.jobs().products},
      handle_{sparse_handle(stream)},
      blas_{device, stream, CUBLAS_POINTER_MODE_HOST},
      interleaved_x_{device, count_ * workload.matrix().columns},
      interleaved_y_{device, count_ * workload.matrix().rows} {
  for (const bool interleaved : {false, true}) {
    for (const auto algorithm :
         {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
      Way way{interleaved, algorithm, matrix.describe(),
              describe(interleaved ? interleaved_x_.data() : workload.x(0),
                       workload.matrix().columns, workload.x_stride(), interleaved),
              describe(interleaved ? interleaved_y_.data() : workload.y(0), workload.matrix().rows,
                       workload.y_stride(), interleaved)};
      prepare(device, way);
      ways_.push_back(std::move(way));
    }
  }
  const std::size_t best = sparse::fastest_of(ways_.size(), [&](std::size_t way) {
    start(ways_[way]);
    check(cudaStreamSynchronize(stream), "trying SpMM");
  });
  std::swap(ways_.front(), ways_[best]);
  ways_.resize(1);
}

template <class T>
auto Spmm<T>::describe(T* values, std::size_t rows, std::size_t stride, bool interleaved) const
    -> DenseMatrix {
  cusparseDnMatDescr_t made = nullptr;
  check(CAGTP_LOADED(cusparseCreateDnMat)(
            &made, static_cast<std::int64_t>(rows), static_cast<std::int64_t>(count_),
            static_cast<std::int64_t>(interleaved ? count_ : stride), values, sparse::data_type<T>,
            interleaved ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL),
        "describing the vectors");
  return DenseMatrix{made};
}

template <class T>
void Spmm<T>::prepare(const Device& device, Way& way) const {
  std::size_t bytes = 0;
  check(CAGTP_LOADED(cusparseSpMM_bufferSize)(handle_.get(), as_stored, as_stored, &one<T>,
                                              way.a.get(), way.x.get(), &zero<T>, way.y.get(),
                                              sparse::data_type<T>, way.algorithm, &bytes),
        "sizing SpMM's workspace");
  way.workspace = {device, bytes + 1};
  check(CAGTP_LOADED(cusparseSpMM_preprocess)(
            handle_.get(), as_stored, as_stored, &one<T>, way.a.get(), way.x.get(), &zero<T>,
            way.y.get(), sparse::data_type<T>, way.algorithm, way.workspace.data()),
        "analysing the matrix");
}

template <class T>
void Spmm<T>::start(const Way& way) const {
  if (way.interleaved) {
    transpose(workload_.x(0), workload_.x_stride(), interleaved_x_.data(), count_, count_,
              workload_.matrix().columns);
  }
  check(CAGTP_LOADED(cusparseSpMM)(handle_.get(), as_stored, as_stored, &one<T>, way.a.get(),
                                   way.x.get(), &zero<T>, way.y.get(), sparse::data_type<T>,
                                   way.algorithm, way.workspace.data()),
        "multiplying the vectors");
  if (way.interleaved) {
    transpose(interleaved_y_.data(), count_, workload_.y(0), workload_.y_stride(),
              workload_.matrix().rows, count_);
  }
}

template <class T>
void Spmm<T>::transpose(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
                        std::size_t to_rows, std::size_t to_columns) const {
  const auto geam = routine_for<T>(CAGTP_LOADED(cublasSgeam), CAGTP_LOADED(cublasDgeam));
  const auto stride = static_cast<int>(to_stride);
  check(geam(blas_.get(), CUBLAS_OP_T, CUBLAS_OP_N, static_cast<int>(to_rows),
             static_cast<int>(to_columns), &one<T>, from, static_cast<int>(from_stride), &zero<T>,
             to, stride, to, stride),
        "transposing the vectors");
}

template class Spmm<float>;
template class Spmm<double>;

}  // namespace cagtp::experiments::mix
