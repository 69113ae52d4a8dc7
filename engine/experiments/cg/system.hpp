#pragma once

#include <cstdint>
#include <vector>

#include "engine/data/matrix.hpp"
#include "engine/runtime/buffer.hpp"
#include "kernels/linalg/sparse/cg_recurrence.hpp"

namespace cagtp::experiments::conjugate {

using kernels::cg::Status;

/// A·x = b, with b made from a known solution and scaled to length 1.
struct System {
  /// The matrix must outlive this, and have a positive diagonal.
  System(const data::Matrix& source, std::uint64_t seed);

  const data::Matrix& matrix;
  std::vector<double> inverse_diagonal;
  std::vector<double> solution;
  std::vector<double> b;
};

struct Limits {
  double residual;  // small enough
  std::uint32_t iterations;
  bool fixed;  // all iterations are expected to run, so the loop need not test for the end

  /// One pass comes before the first iteration, and one after the last to judge it.
  [[nodiscard]] std::uint32_t passes() const { return iterations + 2; }
  /// Passes between two tests for the end: an even number that leaves few of `passes` over.
  [[nodiscard]] std::uint32_t passes_a_round() const;
  [[nodiscard]] std::uint32_t rounds() const {
    return (passes() + passes_a_round() - 1) / passes_a_round();
  }
};

/// Where a solve has got to.
struct Solution {
  Status status = Status::running;
  std::vector<double> residuals;  // as the recurrence has them, by iteration from 0
  std::vector<double> x;

  [[nodiscard]] std::size_t iterations() const { return residuals.size() - 1; }
};

/// The part of a solve's state on the device that is the same for every solver.
class Record {
 public:
  Record(const Device& device, const Limits& limits);

  [[nodiscard]] kernels::cg::Goal goal() const;
  [[nodiscard]] const Buffer<int>& done() const { return done_; }
  void clear();

  /// Without x, for a solve whose latest scalars are these.
  [[nodiscard]] Solution solution(const kernels::cg::Scalars& scalars) const;

 private:
  Limits limits_;
  Buffer<double> history_;
  Buffer<int> done_;
};

}  // namespace cagtp::experiments::conjugate
