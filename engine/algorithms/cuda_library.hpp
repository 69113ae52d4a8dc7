#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "engine/runtime/cuda/api.hpp"

/// The cuBLAS, cuSOLVER or cuSPARSE function of that name. The second macro sees it after cuBLAS's
/// renaming.
#define CAGTP_LOADED(name) CAGTP_LOADED_AS(name)
#define CAGTP_LOADED_AS(name)                                           \
  ([] {                                                                 \
    static void* const found = ::cagtp::library_function(#name);        \
    return reinterpret_cast<std::add_pointer_t<decltype(name)>>(found); \
  }())

/// What the `library` modes call on a GPU. The calling thread's current GPU must be the device's.
namespace cagtp {

/// Loads its library at first use. Throws Error if the library or the function is missing.
void* library_function(const std::string& name);

/// The FP32 or the FP64 form of a routine.
template <class T>
auto routine_for(auto single, auto twice) {
  if constexpr (std::is_same_v<T, float>) {
    return single;
  } else {
    return twice;
  }
}

/// Each throws DeviceError unless the call has succeeded.
using detail::check;
void check(cublasStatus_t status, const char* doing);
void check(cusolverStatus_t status, const char* doing);
void check(cusparseStatus_t status, const char* doing);

/// Ignores failures: after a fault every call fails, and the run has already reported that.
struct Destroy {
  void operator()(cublasHandle_t handle) const;
  void operator()(cusolverDnHandle_t handle) const;
  void operator()(cusparseHandle_t handle) const;
  void operator()(cusparseSpMatDescr_t matrix) const;
  void operator()(cusparseDnMatDescr_t matrix) const;
  void operator()(cusparseDnVecDescr_t vector) const;
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

/// Handles whose calls go to `stream`.
Owned<cublasHandle_t> blas_handle(cudaStream_t stream);
Owned<cusolverDnHandle_t> solver_handle(cudaStream_t stream);
Owned<cusparseHandle_t> sparse_handle(cudaStream_t stream);

}  // namespace cagtp
