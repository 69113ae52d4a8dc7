#pragma once

#include <string>
#include <vector>

#include "engine/experiments/cg/system.hpp"

namespace cagtp::experiments::conjugate {

struct Verdict {
  double residual;      // ‖b − Ax‖ / ‖b‖, from x itself
  double error;         // ‖x − solution‖ / ‖solution‖
  std::string problem;  // empty if the solve is right
};

/// The residuals of the first few iterations of the textbook method, from iteration 0.
std::vector<double> textbook_residuals(const System& system);

/// A solve is right if it began as the textbook method does, and its x has the residual that it
/// claims, up to what rounding by `epsilon` explains.
Verdict verify(const System& system, const std::vector<double>& textbook, const Solution& solution,
               double epsilon);

/// Why a solve that is right does not meet `tolerance`, or nothing if it does. Its recurrence aimed
/// at the residual `aim`, which also bounds the error that it may have.
std::string shortfall(const Verdict& verdict, const Solution& solution, double tolerance,
                      double aim, bool in_f32);

}  // namespace cagtp::experiments::conjugate
