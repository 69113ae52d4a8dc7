#include <algorithm>
#include <utility>

#include "engine/algorithms/dense/eigen.hpp"
#include "engine/algorithms/dense/library.hpp"
#include "engine/base/in_parallel.hpp"

namespace cagtp::dense {
namespace {

using kernels::dense::Operand;
using kernels::dense::pieces;

template <class T>
EigenCalls<T> best_eigen_calls() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return avx2::eigen_calls<T>();
  }
#endif
  return plain::eigen_calls<T>();
}

/// Eigen on as many threads as the pool has workers.
template <class T>
class CpuLibrary final : public Library<T> {
 public:
  explicit CpuLibrary(int threads) : threads_{threads} {}

  typename Library<T>::Call product(const Product<T>& product) override {
    return [this, product] {
      const bool tall = product.rows > product.columns;
      const int length = tall ? product.rows : product.columns;
      const int share = std::max(least_share, pieces(length, threads_));
      in_parallel(threads_, pieces(length, share), [&](int i) {
        eigen_.multiply(tall ? product.part(i * share, 0, share, product.columns)
                             : product.part(0, i * share, product.rows, share));
      });
    };
  }

  typename Library<T>::Call products(std::vector<Product<T>> products) override {
    return [this, all = std::move(products)] {
      in_parallel(threads_, static_cast<int>(all.size()), [&](int i) { eigen_.multiply(all[i]); });
    };
  }

  typename Library<T>::Factor cholesky(T* matrix, int size, int stride) override {
    return [=, this]() -> std::optional<int> {
      for (int done = 0; done < size; done += block) {
        T* const corner = matrix + std::ptrdiff_t{done} * stride + done;
        const int width = std::min(block, size - done);
        if (const int bad = eigen_.factor(corner, width, stride); bad >= 0) {
          return done + bad;
        }
        if (const int below = size - done - width; below > 0) {
          eliminate(corner, below, stride);
        }
      }
      return std::nullopt;
    };
  }

 private:
  static constexpr int least_share = 32;
  static constexpr int block = 128;

  /// Solves the rows below a factored block, and subtracts them from the lower triangle beyond.
  void eliminate(T* corner, int below, int stride) const {
    in_parallel(threads_, pieces(below, block), [&](int i) {
      eigen_.solve(corner, corner + std::ptrdiff_t{i + 1} * block,
                   std::min(block, below - i * block), block, stride);
    });
    const Operand<T> panel{corner + block, stride, false};
    const Product<T> update{panel,  panel, corner + std::ptrdiff_t{block} * stride + block,
                            stride, below, below,
                            block,  true};
    in_parallel(threads_, pieces(below, block),
                [&](int j) { eigen_.multiply(update.part(j * block, j * block, below, block)); });
  }

  int threads_;
  EigenCalls<T> eigen_ = best_eigen_calls<T>();
};

}  // namespace

template <class T>
std::unique_ptr<Library<T>> open_cpu_library(int threads) {
  return std::make_unique<CpuLibrary<T>>(threads);
}

template std::unique_ptr<Library<float>> open_cpu_library(int);
template std::unique_ptr<Library<double>> open_cpu_library(int);

}  // namespace cagtp::dense
