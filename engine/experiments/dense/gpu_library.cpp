#include <algorithm>
#include <string>
#include <tuple>
#include <type_traits>

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <fmt/core.h>

#include "engine/experiments/cuda_library.hpp"
#include "engine/experiments/dense/library.hpp"
#include "engine/runtime/buffer.hpp"
#include "engine/runtime/cuda/api.hpp"

namespace cagtp::experiments::dense {
namespace {

/// A function that calls the named one, and throws unless that reports success.
template <class Function>
auto checked(const detail::SharedLibrary<>& library, const char* name) {
  return [function = library.find<Function>(name), name](auto... arguments) {
    if (const auto status = static_cast<int>(function(arguments...)); status != 0) {
      throw DeviceError{fmt::format("{} failed with status {}.", name, status)};
    }
  };
}

const auto& blas() {
  static const auto loaded = cuda_library("cublas", CUBLAS_VER_MAJOR);
  return loaded;
}
const auto& solver() {
  static const auto loaded = cuda_library("cusolver", CUSOLVER_VER_MAJOR);
  return loaded;
}

#define CAGTP_FIND(library, function) checked<decltype(function)>(library(), #function)

/// The FP32 or the FP64 form of a routine.
#define CAGTP_FIND_FOR(T, library, single, twice)                                        \
  library().find<std::conditional_t<sizeof(T) == 4, decltype(single), decltype(twice)>>( \
      sizeof(T) == 4 ? #single : #twice)

/// Arguments of a grouped call. Products of one shape share a group, largest first.
template <class T>
struct Groups {
  struct Address {
    const T* matrix;
  };
  static T* const* pointers(const Buffer<Address>& list) {
    return reinterpret_cast<T* const*>(list.data());
  }

  Groups(const Device& device, std::vector<Product<T>> products) {
    const auto shape = [](const Product<T>& p) {
      return std::tuple{std::int64_t{p.rows} * p.columns * p.depth, p.rows, p.columns};
    };
    std::ranges::stable_sort(products, std::greater{}, shape);
    std::vector<Address> all_a;
    std::vector<Address> all_b;
    std::vector<Address> all_c;
    for (std::size_t i = 0; i < products.size(); ++i) {
      const Product<T>& p = products[i];
      if (i == 0 || shape(p) != shape(products[i - 1])) {
        rows.push_back(p.rows);
        columns.push_back(p.columns);
        depths.push_back(p.depth);
        a_strides.push_back(p.a.stride);
        b_strides.push_back(p.b.stride);
        c_strides.push_back(p.stride);
        sizes.push_back(0);
      }
      ++sizes.back();
      all_a.push_back({p.a.data});
      all_b.push_back({p.b.data});
      all_c.push_back({p.c});
    }
    plain.assign(sizes.size(), CUBLAS_OP_N);
    ones.assign(sizes.size(), 1);
    zeros.assign(sizes.size(), 0);
    a = {device, all_a};
    b = {device, all_b};
    c = {device, all_c};
  }

  std::vector<int> rows, columns, depths, a_strides, b_strides, c_strides, sizes;
  std::vector<cublasOperation_t> plain;
  std::vector<T> ones, zeros;
  Buffer<Address> a, b, c;
};

/// cuBLAS keeps its default arithmetic, which for FP32 is true FP32.
template <class T>
class GpuLibrary final : public Library<T> {
 public:
  explicit GpuLibrary(int ordinal) : ordinal_{ordinal}, stream_{detail::make_stream(ordinal)} {}

  typename Library<T>::Call product(const Product<T>& p) override {
    open_blas();
    return [this, p, gemm = CAGTP_FIND_FOR(T, blas, cublasSgemm_v2, cublasDgemm_v2)] {
      const detail::OnGpu on{ordinal_};
      const T alpha = p.subtracts ? -1 : 1;
      const T beta = p.subtracts ? 1 : 0;
      gemm(blas_.get(), p.a.k_major ? CUBLAS_OP_T : CUBLAS_OP_N,
           p.b.k_major ? CUBLAS_OP_N : CUBLAS_OP_T, p.rows, p.columns, p.depth, &alpha, p.a.data,
           p.a.stride, p.b.data, p.b.stride, &beta, p.c, p.stride);
      wait();
    };
  }

  typename Library<T>::Call products(std::vector<Product<T>> products) override {
    open_blas();
    return [this, g = std::make_shared<const Groups<T>>(cuda(ordinal_), std::move(products)),
            gemm = CAGTP_FIND_FOR(T, blas, cublasSgemmGroupedBatched, cublasDgemmGroupedBatched)] {
      const detail::OnGpu on{ordinal_};
      gemm(blas_.get(), g->plain.data(), g->plain.data(), g->rows.data(), g->columns.data(),
           g->depths.data(), g->ones.data(), Groups<T>::pointers(g->a), g->a_strides.data(),
           Groups<T>::pointers(g->b), g->b_strides.data(), g->zeros.data(),
           Groups<T>::pointers(g->c), g->c_strides.data(), static_cast<int>(g->sizes.size()),
           g->sizes.data());
      wait();
    };
  }

  typename Library<T>::Factor cholesky(T* matrix, int size, int stride) override {
    open_solver();
    const detail::OnGpu on{ordinal_};
    int room = 0;
    CAGTP_FIND_FOR(T, solver, cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize)
    (solver_.get(), CUBLAS_FILL_MODE_LOWER, size, matrix, stride, &room);
    const auto work = std::make_shared<Buffer<T>>(cuda(ordinal_), static_cast<std::size_t>(room));
    const auto info = std::make_shared<Buffer<int>>(cuda(ordinal_), 1);
    const auto seen = std::make_shared<Buffer<int>>(cuda(ordinal_), 1, Place::host);
    return [=, this, potrf = CAGTP_FIND_FOR(T, solver, cusolverDnSpotrf, cusolverDnDpotrf)] {
      const detail::OnGpu again{ordinal_};
      potrf(solver_.get(), CUBLAS_FILL_MODE_LOWER, size, matrix, stride, work->data(), room,
            info->data());
      detail::check(cudaMemcpyAsync(seen->data(), info->data(), sizeof(int), cudaMemcpyDeviceToHost,
                                    stream_.get()),
                    "reading cuSOLVER's verdict");
      wait();
      return *seen->data() > 0 ? std::optional{*seen->data() - 1} : std::nullopt;
    };
  }

 private:
  void open_blas() {
    const detail::OnGpu on{ordinal_};
    cublasHandle_t handle = nullptr;
    CAGTP_FIND(blas, cublasCreate_v2)(&handle);
    blas_.reset(handle, ignoring_errors(CAGTP_FIND(blas, cublasDestroy_v2)));
    CAGTP_FIND(blas, cublasSetStream_v2)(handle, stream_.get());
  }

  void open_solver() {
    const detail::OnGpu on{ordinal_};
    cusolverDnHandle_t handle = nullptr;
    CAGTP_FIND(solver, cusolverDnCreate)(&handle);
    solver_.reset(handle, ignoring_errors(CAGTP_FIND(solver, cusolverDnDestroy)));
    CAGTP_FIND(solver, cusolverDnSetStream)(handle, stream_.get());
  }

  /// After a fault every call fails, and the run has already reported that.
  template <class Destroy>
  static auto ignoring_errors(Destroy destroy) {
    return [destroy](auto handle) {
      try {
        destroy(handle);
      } catch (const DeviceError&) {
        return;
      }
    };
  }

  void wait() const {
    detail::check(cudaStreamSynchronize(stream_.get()), "waiting for a library call");
  }

  int ordinal_;
  detail::Stream stream_;
  std::shared_ptr<std::remove_pointer_t<cublasHandle_t>> blas_;
  std::shared_ptr<std::remove_pointer_t<cusolverDnHandle_t>> solver_;
};

}  // namespace

template <class T>
std::unique_ptr<Library<T>> open_gpu_library(int ordinal) {
  return std::make_unique<GpuLibrary<T>>(ordinal);
}

template std::unique_ptr<Library<float>> open_gpu_library(int);
template std::unique_ptr<Library<double>> open_gpu_library(int);

}  // namespace cagtp::experiments::dense
