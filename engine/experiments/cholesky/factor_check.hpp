#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/harness/experiment.hpp"

namespace cagtp::experiments {

/// Checks A = L·Lᵀ by comparing A·x with L·(Lᵀ·x), in double precision on the host. That sees every
/// entry of L, and estimates ‖A − L·Lᵀ‖ / ‖A‖ in the Frobenius norm.
class FactorCheck {
 public:
  explicit FactorCheck(std::size_t size);

  /// Takes a column of A, of which it reads the diagonal and what lies below.
  template <class T>
  void add_column(std::size_t column, const T* values);

  /// Gives the metrics `residual`, `logdet` and `operations`.
  template <class T>
  [[nodiscard]] Outcome judge(const Buffer<T>& factor, std::size_t stride) const;

  /// Rounding can leave a singular matrix a tiny positive pivot, and so a log-determinant that
  /// means nothing. Says so if A, scaled to a unit diagonal, has an eigenvalue that is within
  /// rounding of 0; otherwise empty.
  template <class T>
  [[nodiscard]] std::string singularity(const Buffer<T>& factor, std::size_t stride) const;

 private:
  std::vector<double> x_;
  std::vector<double> ax_;
  std::vector<double> roots_;  // of the diagonal
  long double squares_ = 0;    // of A; the square of a double may not fit a double
};

}  // namespace cagtp::experiments
