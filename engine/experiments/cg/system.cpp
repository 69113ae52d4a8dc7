#include "engine/experiments/cg/system.hpp"

#include <algorithm>
#include <cmath>

#include "engine/algorithms/matrix_input.hpp"
#include "engine/algorithms/sparse/matrices.hpp"

namespace cagtp::experiments::conjugate {

System::System(const data::Matrix& source, std::uint64_t seed)
    : matrix{source}, inverse_diagonal(source.rows), solution(source.rows) {
  // A random solution has a part along every eigenvector, so a negative one cannot stay hidden.
  sparse::Random random{seed};
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    inverse_diagonal[i] = 1 / entry_of(matrix, i, i);
    solution[i] = random.between(-1, 1);
  }
  b = sparse::reference_product(matrix, solution).values;
  const double length = sparse::norm_of(b);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    solution[i] /= length;
    b[i] /= length;
  }
}

std::uint32_t Limits::passes_a_round() const {
  constexpr std::uint32_t fewest = 16;
  if (passes() <= 2 * fewest) {
    return passes() + passes() % 2;
  }
  const auto over = [&](std::uint32_t size) { return (size - passes() % size) % size; };
  std::uint32_t best = fewest;
  for (std::uint32_t size = fewest; fixed && size <= 2 * fewest; size += 2) {
    best = over(size) <= over(best) ? size : best;
  }
  return best;
}

Record::Record(const Device& device, const Limits& limits)
    : limits_{limits}, history_{device, std::size_t{limits.iterations} + 1}, done_{device, 1} {}

kernels::cg::Goal Record::goal() const {
  return {limits_.residual * limits_.residual, limits_.iterations, history_.data(), done_.data()};
}

void Record::clear() { done_.write(std::vector{0}); }

Solution Record::solution(const kernels::cg::Scalars& scalars) const {
  // A pass records the one before it, so while the solve runs the latest is still missing.
  const std::uint32_t recorded = scalars.passes - (scalars.status == Status::running ? 1 : 0);
  Solution solution{scalars.status, std::vector<double>(recorded)};
  history_.read(solution.residuals);
  std::ranges::transform(solution.residuals, solution.residuals.begin(),
                         [](double rr) { return std::sqrt(rr); });
  return solution;
}

}  // namespace cagtp::experiments::conjugate
