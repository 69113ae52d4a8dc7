#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/task.hpp"

/// Conjugate gradients as Chronopoulos and Gear arranged it, with D the diagonal of A. One *pass*
/// is
///
///     p = u + βp   s = w + βs   x += αp   r -= αs   u = r / D   w = Au
///
/// and the sums r·u, w·u and r·r, from which the next α and β follow. So an iteration has one
/// reduction, not two. The first pass has α = β = 0 and only forms u and w.
namespace cagtp::kernels::cg {

struct alignas(32) Sums {
  double ru;
  double wu;
  double rr;

  CAGTP_HOST_DEVICE void operator+=(const Sums& other) {
    ru += other.ru;
    wu += other.wu;
    rr += other.rr;
  }
};

enum class Status : std::uint32_t { running, converged, out_of_iterations, indefinite, overflowed };

/// What one pass works with and hands to the next. All zeros before the first.
struct alignas(16) Scalars {
  double alpha;
  double beta;
  double ru;
  std::uint32_t passes;  // begun, which is one more than the iterations
  Status status;
};

/// When to stop, and where to say so.
struct Goal {
  double rr;  // small enough
  std::uint32_t iterations;
  double* history;  // r·r by iteration, from 0
  int* done;

  /// The scalars of the next pass, from the last one's and its sums.
  [[nodiscard]] CAGTP_HOST_DEVICE Scalars after(Scalars last, const Sums& sums) const {
    if (last.status != Status::running) {
      return last;
    }
    if (last.passes == 0) {
      return {.passes = 1};
    }
    const bool first = last.passes == 1;
    const double beta = first ? 0 : sums.ru / last.ru;
    const double curvature = sums.wu - (first ? 0 : beta * (sums.ru / last.alpha));  // p·Ap
    if (sums.rr <= rr) {
      last.status = Status::converged;
    } else if (last.passes > iterations) {
      last.status = Status::out_of_iterations;
    } else if (!std::isfinite(curvature + sums.rr) || sums.ru == 0) {
      last.status = Status::overflowed;
    } else if (curvature <= 0) {
      last.status = Status::indefinite;
    } else {
      return {sums.ru / curvature, beta, sums.ru, last.passes + 1};
    }
    return last;
  }

  /// By one thread of a pass.
  CAGTP_HOST_DEVICE void record(const Scalars& last, const Sums& sums, const Scalars& next) const {
    if (last.status == Status::running && last.passes > 0) {
      history[last.passes - 1] = sums.rr;
    }
    if (next.status != Status::running) {
      *done = 1;
    }
  }
};

}  // namespace cagtp::kernels::cg
