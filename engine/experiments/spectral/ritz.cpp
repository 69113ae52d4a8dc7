#include "engine/experiments/spectral/ritz.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/datasets/pca.hpp"

namespace cagtp::clustering {
namespace {

using Square = std::vector<double>;

/// a × bᵀ, both stored row by row.
Square times_transposed(const Square& a, const Square& b, std::size_t size) {
  Square product(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      const double* row = &a[i * size];
      product[i * size + j] = std::transform_reduce(row, row + size, &b[j * size], 0.0);
    }
  }
  return product;
}

/// basis × matrix × basisᵀ, of a symmetric matrix.
Square in_basis(const Square& matrix, const Square& basis, std::size_t size) {
  return times_transposed(times_transposed(basis, matrix, size), basis, size);
}

}  // namespace

Ritz rayleigh_ritz(std::span<const double> grams, std::size_t width, std::size_t size) {
  // A filter stretches the columns unevenly, so each is first brought to length 1.
  std::vector<double> scales(size);
  for (std::size_t i = 0; i < size; ++i) {
    scales[i] = 1 / std::sqrt(grams[i * width + i]);
  }
  const auto gram = [&](std::size_t which) {
    Square scaled(size * size);
    for (std::size_t at = 0; at < scaled.size(); ++at) {
      const std::size_t i = at / size;
      const std::size_t j = at % size;
      scaled[at] = grams[(which * width + i) * width + j] * scales[i] * scales[j];
    }
    return scaled;
  };

  auto [stretches, basis] = learning::symmetric_eigen(gram(0), size);
  Square transposed(basis.size());
  for (std::size_t at = 0; at < basis.size(); ++at) {
    basis[at] /= std::sqrt(std::max(stretches[at / size], 1e-15 * stretches.back()));
    transposed[at % size * size + at / size] = basis[at];
  }
  const auto pairs = learning::symmetric_eigen(in_basis(gram(1), basis, size), size);
  const Square vectors = times_transposed(pairs.vectors, transposed, size);
  const Square images = in_basis(gram(2), vectors, size);

  Ritz ritz{.values = pairs.values,
            .rotation = Square(width * width),
            .orthonormal = stretches.front() > 1e-8 * stretches.back()};
  for (std::size_t j = 0; j < size; ++j) {
    // ‖Lx − θx‖² = ‖Lx‖² − θ², which resolves a residual down to about 10⁻⁸ θ.
    ritz.residuals.push_back(
        std::sqrt(std::abs(images[j * size + j] - pairs.values[j] * pairs.values[j])));
    for (std::size_t i = 0; i < size; ++i) {
      ritz.rotation[i * width + j] = vectors[j * size + i] * scales[i];
    }
  }
  return ritz;
}

}  // namespace cagtp::clustering
