#pragma once

#include <string>

#include "engine/experiments/spectral/eigensolver.hpp"

/// Checks in plain FP64 code that shares nothing with the tasks. Each says what is wrong, if
/// anything is.
namespace cagtp::clustering {

/// Every list must hold other points, in order and with their true distances. For as many points as
/// `effort` differences allow, spread evenly, no point outside the list may be nearer.
std::string check_neighbours(const Points& points, const Lists& lists, double effort = 1e9);

/// The vectors must be orthonormal eigenvectors of the lists' graph, with a zero for each piece.
std::string check_spectrum(const Lists& lists, const Spectrum& spectrum, std::size_t pieces);

}  // namespace cagtp::clustering
