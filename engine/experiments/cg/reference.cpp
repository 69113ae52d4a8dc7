#include "engine/experiments/cg/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/sparse/matrices.hpp"

namespace cagtp::experiments::conjugate {
namespace {

using sparse::norm_of;
using sparse::reference_product;

/// Later on, rounding makes two right solves differ.
constexpr std::size_t compared_iterations = 5;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<double> plus(std::vector<double> a, double factor, const std::vector<double>& b) {
  std::ranges::transform(a, b, a.begin(), [&](double x, double y) { return x + factor * y; });
  return a;
}

}  // namespace

std::vector<double> textbook_residuals(const System& system) {
  const auto preconditioned = [&](std::vector<double> r) {
    std::ranges::transform(r, system.inverse_diagonal, r.begin(), std::multiplies{});
    return r;
  };
  std::vector<double> r = system.b;
  std::vector<double> p = preconditioned(r);
  double rz = dot(r, p);
  std::vector residuals{norm_of(r)};
  while (residuals.size() <= compared_iterations && rz > 0) {
    const auto q = reference_product(system.matrix, p).values;
    r = plus(r, -rz / dot(p, q), q);
    const auto z = preconditioned(r);
    const double next = dot(r, z);
    p = plus(z, next / rz, p);
    rz = next;
    residuals.push_back(norm_of(r));
  }
  return residuals;
}

Verdict verify(const System& system, const std::vector<double>& textbook, const Solution& solution,
               double epsilon) {
  const auto product = reference_product(system.matrix, solution.x);
  Verdict verdict{norm_of(plus(system.b, -1, product.values)),
                  norm_of(plus(solution.x, -1, system.solution)) / norm_of(system.solution)};
  if (solution.status == Status::running) {
    verdict.problem = "The solve stopped before its end.";
    return verdict;
  }
  const double slack = 10 * std::sqrt(epsilon);
  for (std::size_t i = 0; i < std::min(textbook.size(), solution.residuals.size()); ++i) {
    if (!(std::abs(solution.residuals[i] - textbook[i]) <= slack * (textbook[i] + 1))) {
      verdict.problem = fmt::format(
          "The residual after iteration {} is {:.6g}, but the textbook method has {:.6g}.", i,
          solution.residuals[i], textbook[i]);
      return verdict;
    }
  }
  // Each iteration's rounding moves the true residual away from the recurrence's.
  const double claimed = solution.residuals.back();
  const double drift = 10 * epsilon * static_cast<double>(solution.residuals.size()) *
                       (norm_of(product.sizes) + std::ranges::max(solution.residuals));
  if (!(std::abs(verdict.residual - claimed) <= drift)) {
    verdict.problem = fmt::format(
        "The solver claims a residual of {:.3g}, but its x has {:.3g}; rounding explains {:.3g}.",
        claimed, verdict.residual, drift);
  }
  return verdict;
}

std::string shortfall(const Verdict& verdict, const Solution& solution, double tolerance,
                      double aim, bool in_f32) {
  if (verdict.residual > tolerance && solution.status == Status::out_of_iterations) {
    return fmt::format(
        "After {} iterations the residual is {:.3g}, not yet {:.3g}. Allow more iterations, or "
        "check that the matrix is positive definite.",
        solution.iterations(), verdict.residual, tolerance);
  }
  if (verdict.residual > tolerance) {
    return fmt::format(
        "Rounding stopped the true residual at {:.3g}, above the tolerance of {:.3g}. {} the "
        "tolerance.",
        verdict.residual, tolerance, in_f32 ? "Use f64, or raise" : "Raise");
  }
  // Stiffness matrices with a condition number of 10¹⁰ stay within this at every tolerance.
  if (verdict.error > 10 * std::cbrt(aim)) {
    return fmt::format(
        "The residual is {:.3g}, but x has a relative error of {:.3g}: the matrix is singular, or "
        "too ill-conditioned for its residual to tell. Scale its rows and columns to a unit "
        "diagonal, {}or lower the tolerance.",
        verdict.residual, verdict.error, in_f32 ? "use f64, " : "");
  }
  return {};
}

}  // namespace cagtp::experiments::conjugate
