#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "engine/experiments/spectral/laplacian.hpp"
#include "engine/experiments/spectral/ritz.hpp"
#include "kernels/learn/eigen_block.hpp"

namespace cagtp::clustering {

/// The smallest eigenpairs of a Laplacian.
struct Spectrum {
  std::vector<double> values;   // ascending
  std::vector<double> vectors;  // [point][pair]
  double tolerance = 0;         // that each ‖Lx − λx‖ was to reach
  bool operator==(const Spectrum&) const = default;
};

/// Subspace iteration with a Chebyshev filter. It moves a block of more vectors than are wanted, so
/// it finds an eigenvalue as often as that is repeated, which a single Lanczos vector cannot.
///
/// A *pass* filters the block on the device, and solves the small projected problem on the host.
class Eigensolver {
 public:
  /// The vectors in the block.
  static std::size_t block_size(std::size_t rows, std::size_t wanted);

  /// For Laplacians of that many rows and at most that many entries.
  Eigensolver(const Device& device, std::size_t rows, std::size_t entries, std::size_t wanted);

  void prepare(Executor& executor) const;

  /// Begins from random vectors, and from the null vector of each of the `known` largest pieces.
  void load(const Laplacian& laplacian, std::size_t known, std::uint64_t seed);

  void pass(Executor& executor, HostWork& host);
  [[nodiscard]] bool converged() const;
  /// Ends the iteration, converged or not.
  Spectrum finish(Executor& executor);

  /// Of the latest pass, for the whole block.
  [[nodiscard]] const Ritz& ritz() const { return ritz_; }
  /// The largest among the wanted pairs, pass by pass.
  [[nodiscard]] const std::vector<double>& residuals() const { return residuals_; }
  [[nodiscard]] double tolerance() const;
  [[nodiscard]] std::uint64_t tasks() const { return tasks_; }

 private:
  void run(Executor& executor, const Plan& plan, std::uint32_t rounds = 1);
  void choose_filter();

  std::size_t rows_;
  std::size_t wanted_;
  std::size_t size_;
  std::size_t width_;  // of a row of the block: `size_`, padded with zeros
  Buffer<std::uint32_t> row_starts_;
  Buffer<std::uint32_t> column_of_;
  Buffer<double> weights_;
  Buffer<double> block_;
  Buffer<double> other_;     // L times the block, or the recurrence's other term
  Buffer<double> controls_;  // the rotation, and then the factors of each kind of product
  Buffer<double> shares_;
  Buffer<double> grams_;
  Plan turn_;  // leaves the Ritz vectors in `other_`, and the filter's first degree in `block_`
  std::map<std::uint32_t, Plan> filters_;  // by their rounds, each of two more degrees
  Plan project_;

  Ritz ritz_;
  std::uint32_t rounds_ = 0;  // of the next filter
  std::vector<double> residuals_;
  std::uint64_t tasks_ = 0;
};

}  // namespace cagtp::clustering
