#include "engine/algorithms/cuda_library.hpp"

#include <cufft.h>
#include <fmt/core.h>

#include "engine/base/shared_library.hpp"
#include "engine/runtime/errors.hpp"

namespace cagtp {
namespace {

template <class Handle, class Status>
Owned<Handle> handle_on(cudaStream_t stream, Status (*create)(Handle*),
                        Status (*set_stream)(Handle, cudaStream_t)) {
  Handle made = nullptr;
  check(create(&made), "starting");
  Owned<Handle> handle{made};
  check(set_stream(made, stream), "choosing a stream");
  return handle;
}

}  // namespace

void* library_function(const std::string& name) {
  const std::string file =
      name.starts_with("cufft")      ? fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR)
      : name.starts_with("cublas")   ? fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR)
      : name.starts_with("cusolver") ? fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR)
                                     : fmt::format("libcusparse.so.{}", CUSPARSE_VER_MAJOR);
  return detail::SharedLibrary<>{file, CAGTP_CUDA_LIBRARIES "/" + file,
                                 "The library mode needs it. Install it, or use other modes."}
      .find<void>(name.c_str());
}

void check(cublasStatus_t status, const char* doing) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw DeviceError{fmt::format("cuBLAS failed while {}: {}.", doing,
                                  CAGTP_LOADED(cublasGetStatusString)(status))};
  }
}

void check(cusolverStatus_t status, const char* doing) {
  if (status != CUSOLVER_STATUS_SUCCESS) {
    throw DeviceError{
        fmt::format("cuSOLVER failed while {}: status {}.", doing, static_cast<int>(status))};
  }
}

void check(cusparseStatus_t status, const char* doing) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw DeviceError{fmt::format("cuSPARSE failed while {}: {}.", doing,
                                  CAGTP_LOADED(cusparseGetErrorString)(status))};
  }
}

void Destroy::operator()(cublasHandle_t handle) const { CAGTP_LOADED(cublasDestroy)(handle); }
void Destroy::operator()(cusolverDnHandle_t handle) const {
  CAGTP_LOADED(cusolverDnDestroy)(handle);
}
void Destroy::operator()(cusparseHandle_t handle) const { CAGTP_LOADED(cusparseDestroy)(handle); }
void Destroy::operator()(cusparseSpMatDescr_t matrix) const {
  CAGTP_LOADED(cusparseDestroySpMat)(matrix);
}
void Destroy::operator()(cusparseDnMatDescr_t matrix) const {
  CAGTP_LOADED(cusparseDestroyDnMat)(matrix);
}
void Destroy::operator()(cusparseDnVecDescr_t vector) const {
  CAGTP_LOADED(cusparseDestroyDnVec)(vector);
}

Owned<cublasHandle_t> blas_handle(cudaStream_t stream) {
  return handle_on(stream, CAGTP_LOADED(cublasCreate), CAGTP_LOADED(cublasSetStream));
}

Owned<cusolverDnHandle_t> solver_handle(cudaStream_t stream) {
  return handle_on(stream, CAGTP_LOADED(cusolverDnCreate), CAGTP_LOADED(cusolverDnSetStream));
}

Owned<cusparseHandle_t> sparse_handle(cudaStream_t stream) {
  return handle_on(stream, CAGTP_LOADED(cusparseCreate), CAGTP_LOADED(cusparseSetStream));
}

}  // namespace cagtp
