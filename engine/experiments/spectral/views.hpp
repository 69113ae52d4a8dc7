#pragma once

#include <string>

#include "engine/experiments/spectral/eigensolver.hpp"

/// What is shown and saved of the neighbours and the eigenvalues.
namespace cagtp::clustering {

/// How far the points are from their nearest and their last neighbour.
trace::Plot distance_plot(const Lists& lists);

trace::Plot eigenvalue_plot(const Eigensolver& solver, std::size_t wanted);
trace::Plot residual_plot(const Eigensolver& solver);

/// The columns `point,rank,neighbour,distance`. Rows and pixels are counted from 1.
std::string neighbours_csv(const Points& points, const Lists& lists);

}  // namespace cagtp::clustering
