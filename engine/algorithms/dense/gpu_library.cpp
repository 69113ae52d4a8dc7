#include <algorithm>
#include <chrono>
#include <tuple>

#include "engine/algorithms/cuda_library.hpp"
#include "engine/algorithms/dense/library.hpp"
#include "engine/algorithms/dense/padded_products.hpp"
#include "engine/runtime/buffer.hpp"

namespace cagtp::dense {
namespace {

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
    const auto gemm = routine_for<T>(CAGTP_LOADED(cublasSgemm), CAGTP_LOADED(cublasDgemm));
    return [this, p, gemm] {
      const detail::OnGpu on{ordinal_};
      const T alpha = p.subtracts ? -1 : 1;
      const T beta = p.subtracts ? 1 : 0;
      check(gemm(blas_.get(), p.a.k_major ? CUBLAS_OP_T : CUBLAS_OP_N,
                 p.b.k_major ? CUBLAS_OP_N : CUBLAS_OP_T, p.rows, p.columns, p.depth, &alpha,
                 p.a.data, p.a.stride, p.b.data, p.b.stride, &beta, p.c, p.stride),
            "multiplying");
      wait();
    };
  }

  /// The faster of a grouped call and, where its copy fits, a padded one.
  typename Library<T>::Call products(std::vector<Product<T>> products) override {
    open_blas();
    const detail::OnGpu on{ordinal_};
    Call grouped = grouped_call(products);
    padded_.emplace(std::move(products));
    std::size_t free = 0;
    std::size_t all = 0;
    check(cudaMemGetInfo(&free, &all), "asking for the free memory");
    if (padded_->bytes() < free / 2) {
      padded_->fill(cuda(ordinal_), stream_.get());
      Call padded = [this] {
        const detail::OnGpu again{ordinal_};
        padded_->multiply(blas_.get());
        wait();
      };
      if (least_time(padded) < least_time(grouped)) {
        return padded;
      }
    }
    padded_.reset();
    return grouped;
  }

  void collect() override {
    if (padded_) {
      const detail::OnGpu on{ordinal_};
      padded_->collect(stream_.get());
      wait();
    }
  }

  typename Library<T>::Factor cholesky(T* matrix, int size, int stride) override {
    const detail::OnGpu on{ordinal_};
    solver_ = solver_handle(stream_.get());
    const auto size_work = routine_for<T>(CAGTP_LOADED(cusolverDnSpotrf_bufferSize),
                                          CAGTP_LOADED(cusolverDnDpotrf_bufferSize));
    const auto potrf =
        routine_for<T>(CAGTP_LOADED(cusolverDnSpotrf), CAGTP_LOADED(cusolverDnDpotrf));
    int room = 0;
    check(size_work(solver_.get(), CUBLAS_FILL_MODE_LOWER, size, matrix, stride, &room),
          "sizing its workspace");
    const auto work = std::make_shared<Buffer<T>>(cuda(ordinal_), static_cast<std::size_t>(room));
    const auto info = std::make_shared<Buffer<int>>(cuda(ordinal_), 1);
    const auto seen = std::make_shared<Buffer<int>>(cuda(ordinal_), 1, Place::host);
    return [=, this] {
      const detail::OnGpu again{ordinal_};
      check(potrf(solver_.get(), CUBLAS_FILL_MODE_LOWER, size, matrix, stride, work->data(), room,
                  info->data()),
            "factoring");
      check(cudaMemcpyAsync(seen->data(), info->data(), sizeof(int), cudaMemcpyDeviceToHost,
                            stream_.get()),
            "reading cuSOLVER's verdict");
      wait();
      return *seen->data() > 0 ? std::optional{*seen->data() - 1} : std::nullopt;
    };
  }

 private:
  using Call = typename Library<T>::Call;

  Call grouped_call(std::vector<Product<T>> products) {
    const auto gemm = routine_for<T>(CAGTP_LOADED(cublasSgemmGroupedBatched),
                                     CAGTP_LOADED(cublasDgemmGroupedBatched));
    return
        [this, gemm, g = std::make_shared<const Groups<T>>(cuda(ordinal_), std::move(products))] {
          const detail::OnGpu on{ordinal_};
          check(gemm(blas_.get(), g->plain.data(), g->plain.data(), g->rows.data(),
                     g->columns.data(), g->depths.data(), g->ones.data(), Groups<T>::pointers(g->a),
                     g->a_strides.data(), Groups<T>::pointers(g->b), g->b_strides.data(),
                     g->zeros.data(), Groups<T>::pointers(g->c), g->c_strides.data(),
                     static_cast<int>(g->sizes.size()), g->sizes.data()),
                "multiplying");
          wait();
        };
  }

  static auto least_time(const Call& call) {
    auto least = std::chrono::steady_clock::duration::max();
    for (int repeat = 0; repeat < 4; ++repeat) {
      const auto began = std::chrono::steady_clock::now();
      call();
      least = std::min(least, std::chrono::steady_clock::now() - began);
    }
    return least;
  }

  void open_blas() {
    const detail::OnGpu on{ordinal_};
    blas_ = blas_handle(stream_.get());
  }

  void wait() const { check(cudaStreamSynchronize(stream_.get()), "waiting for a library call"); }

  int ordinal_;
  detail::Stream stream_;
  Owned<cublasHandle_t> blas_;
  Owned<cusolverDnHandle_t> solver_;
  std::optional<PaddedProducts<T>> padded_;
};

}  // namespace

template <class T>
std::unique_ptr<Library<T>> open_gpu_library(int ordinal) {
  return std::make_unique<GpuLibrary<T>>(ordinal);
}

template std::unique_ptr<Library<float>> open_gpu_library(int);
template std::unique_ptr<Library<double>> open_gpu_library(int);

}  // namespace cagtp::dense
