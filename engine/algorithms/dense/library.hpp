#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/runtime/device.hpp"
#include "kernels/linalg/dense/product.hpp"

namespace cagtp::dense {

using kernels::dense::Product;

/// The `library` mode. Each member does all that can be done beforehand and returns the call to
/// time, which returns when the result is in memory. The library must outlive that call.
template <class T>
class Library {
 public:
  using Call = std::function<void()>;
  /// Returns the first column with a bad pivot, counted from 0, if there is one.
  using Factor = std::function<std::optional<int>()>;

  virtual ~Library() = default;
  virtual Call product(const Product<T>& product) = 0;
  /// None of them is transposed: B is k-major and A is not.
  virtual Call products(std::vector<Product<T>> products) = 0;
  /// That call may keep its results in a layout of its own. This puts them into the products' C.
  virtual void collect() {}
  virtual Factor cholesky(T* matrix, int size, int stride) = 0;
};

/// cuBLAS and cuSOLVER on a GPU, and Eigen on a CPU's workers.
template <class T>
std::unique_ptr<Library<T>> open_library(const Device& device);

template <class T>
std::unique_ptr<Library<T>> open_cpu_library(int threads);
template <class T>
std::unique_ptr<Library<T>> open_gpu_library(int ordinal);

}  // namespace cagtp::dense
