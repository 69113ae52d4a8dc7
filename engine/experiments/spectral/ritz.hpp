#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace cagtp::clustering {

/// The best approximations to eigenpairs of L that the span of a block Y holds.
struct Ritz {
  std::vector<double> values;     // ascending
  std::vector<double> residuals;  // ‖Lx − θx‖
  std::vector<double> rotation;   // [width][width]: Y times this is the vectors
  bool orthonormal = false;       // they are, unless Y's columns were nearly dependent
};

/// `grams` holds YᵀY, YᵀZ and ZᵀZ for Z = LY, each `width` square. `size` columns are in use.
Ritz rayleigh_ritz(std::span<const double> grams, std::size_t width, std::size_t size);

}  // namespace cagtp::clustering
