#pragma once

#include <memory>

#include "engine/experiments/cg/system.hpp"
#include "engine/harness/interrupt.hpp"

namespace cagtp::experiments::conjugate {

/// The same recurrence, with a library's products and sums.
class Library {
 public:
  virtual ~Library() = default;

  /// What a `traced` solve makes under CUPTI is gone when it returns.
  virtual void reset(bool traced) = 0;
  virtual void solve(const Interrupt& interrupt) = 0;
  [[nodiscard]] virtual Solution solution() const = 0;
};

/// Eigen.
template <class T>
std::unique_ptr<Library> cpu_library(const Device& device, const System& system,
                                     const Limits& limits);

/// cuSPARSE and cuBLAS in a graph. It exists only in a build with CUDA.
template <class T>
std::unique_ptr<Library> gpu_library(const Device& device, const System& system,
                                     const Limits& limits);

}  // namespace cagtp::experiments::conjugate
