#include "engine/datasets/pca.hpp"

#include <algorithm>

#include <Eigen/Eigenvalues>

namespace cagtp::learning {
namespace {

/// Below this share of the total, a variance is rounding error.
constexpr double least_variance = 1e-12;

Eigen::Index index(std::size_t size) { return static_cast<Eigen::Index>(size); }

}  // namespace

EigenPairs symmetric_eigen(std::span<const double> matrix, std::size_t size) {
  const Eigen::MatrixXd copy =
      Eigen::Map<const Eigen::MatrixXd>{matrix.data(), index(size), index(size)};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{copy};
  const double* values = solver.eigenvalues().data();
  const double* vectors = solver.eigenvectors().data();
  return {{values, values + size}, {vectors, vectors + size * size}};
}

double Pca::project(const float* sample, std::size_t component) const {
  double sum = 0;
  for (std::size_t f = 0; f < mean.size(); ++f) {
    sum += (sample[f] - mean[f]) * axes[component * mean.size() + f];
  }
  return sum;
}

Pca fit_pca(const Samples& samples, std::size_t components, Rows rows) {
  const std::size_t count = rows.empty() ? samples.count : rows.size();
  const std::size_t n = samples.features;
  Eigen::MatrixXd centred(index(n), index(count));
  for (std::size_t r = 0; r < count; ++r) {
    std::copy_n(samples.row(rows.empty() ? r : rows[r]), n, centred.col(index(r)).data());
  }
  const Eigen::VectorXd mean = centred.rowwise().mean();
  centred.colwise() -= mean;

  // XᵀX and XXᵀ share their eigenvalues, so the smaller one does.
  const bool wide = n > count;
  if (wide) {
    centred.transposeInPlace();
  }
  const std::size_t size = std::min(n, count);
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(index(size), index(size));
  products.selfadjointView<Eigen::Lower>().rankUpdate(centred, 1 / static_cast<double>(count));
  const EigenPairs pairs = symmetric_eigen({products.data(), size * size}, size);

  Pca pca{{mean.data(), mean.data() + n},
          std::vector<double>(components * n),
          std::vector<double>(components),
          products.trace()};
  for (std::size_t c = 0; c < std::min(components, size); ++c) {
    const std::size_t pair = size - 1 - c;
    if (pairs.values[pair] <= least_variance * pca.total_variance) {
      break;
    }
    const Eigen::Map<const Eigen::VectorXd> vector{&pairs.vectors[pair * size], index(size)};
    Eigen::Map<Eigen::VectorXd> axis{&pca.axes[c * n], index(n)};
    for (Eigen::Index f = 0; f < axis.size(); ++f) {
      axis[f] = wide ? centred.col(f).dot(vector) : vector[f];
    }
    axis /= axis.maxCoeff() >= -axis.minCoeff() ? axis.norm() : -axis.norm();
    pca.variances[c] = pairs.values[pair];
  }
  return pca;
}

}  // namespace cagtp::learning
