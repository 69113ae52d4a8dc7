#include "engine/experiments/spectral/reference.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/algorithms/clustering/reference.hpp"

namespace cagtp::clustering {
namespace {

using kernels::neighbours::point_of;
using kernels::neighbours::squared_distance_of;

constexpr std::size_t least_searched = 16;

}  // namespace

std::string check_neighbours(const Points& points, const Lists& lists, double effort) {
  // An FP32 sum of squares is off by at most a rounding a term.
  const double tolerance = static_cast<double>(points.stride + 4) * 0x1p-24;
  const auto distance = [&](std::size_t p, std::size_t q) {
    return exact_squared_distance(points.row(p), points.row(q), points.stride);
  };
  std::vector<std::size_t> listed_by(points.count, points.count);
  const double affordable = effort / static_cast<double>(points.values.size());
  const std::size_t searched =
      std::min(points.count, std::max(least_searched, static_cast<std::size_t>(affordable)));
  for (std::size_t p = 0; p < points.count; ++p) {
    listed_by[p] = p;
    for (const Neighbour neighbour : lists.of(p)) {
      const std::size_t q = point_of(neighbour);
      if (q >= points.count || std::exchange(listed_by[q], p) == p) {
        return fmt::format("Point {} has a neighbour twice, itself, or too few.", p + 1);
      }
      const double exact = distance(p, q);
      if (!(std::abs(squared_distance_of(neighbour) - exact) <= tolerance * exact + 1e-37)) {
        return fmt::format("Points {} and {} are {} apart, not {}.", p + 1, q + 1, std::sqrt(exact),
                           std::sqrt(squared_distance_of(neighbour)));
      }
    }
    if (!std::ranges::is_sorted(lists.of(p))) {
      return fmt::format("The neighbours of point {} are out of order.", p + 1);
    }
    if ((p + 1) * searched / points.count == p * searched / points.count) {
      continue;
    }
    const double limit = squared_distance_of(lists.of(p).back()) * (1 - tolerance) - 1e-37;
    for (std::size_t q = 0; q < points.count; ++q) {
      if (listed_by[q] != p && distance(p, q) < limit) {
        return fmt::format("Point {} is missing among the neighbours of point {}.", q + 1, p + 1);
      }
    }
  }
  return {};
}

std::string check_spectrum(const Lists& lists, const Spectrum& spectrum, std::size_t pieces) {
  const std::size_t count = lists.count();
  const std::size_t k = spectrum.values.size();
  const auto each_edge = [&](const auto& visit) {
    for (std::size_t p = 0; p < count; ++p) {
      for (const Neighbour neighbour : lists.of(p)) {
        visit(p, std::size_t{point_of(neighbour)});
        visit(std::size_t{point_of(neighbour)}, p);
      }
    }
  };
  std::vector<double> degrees(count);
  each_edge([&](std::size_t p, std::size_t /*q*/) { degrees[p] += 0.5; });
  const std::vector<double>& x = spectrum.vectors;
  std::vector<double> image = x;
  each_edge([&](std::size_t p, std::size_t q) {
    const double weight = 0.5 / std::sqrt(degrees[p] * degrees[q]);
    for (std::size_t j = 0; j < k; ++j) {
      image[p * k + j] -= weight * x[q * k + j];
    }
  });

  std::vector<double> residuals(k);
  std::vector<double> products(k * k);
  for (std::size_t p = 0; p < count; ++p) {
    for (std::size_t j = 0; j < k; ++j) {
      const double difference = image[p * k + j] - spectrum.values[j] * x[p * k + j];
      residuals[j] += difference * difference;
      for (std::size_t i = 0; i <= j; ++i) {
        products[j * k + i] += x[p * k + i] * x[p * k + j];
      }
    }
  }
  for (std::size_t j = 0; j < k; ++j) {
    if (!(std::sqrt(residuals[j]) <= 2 * spectrum.tolerance)) {
      return fmt::format(
          "Eigenvector {} has the residual {:.2g}, above {:.2g}. Allow more passes, or more "
          "neighbours.",
          j + 1, std::sqrt(residuals[j]), spectrum.tolerance);
    }
    if (j < pieces && !(std::abs(spectrum.values[j]) <= spectrum.tolerance)) {
      return fmt::format("The graph has {} pieces, but eigenvalue {} is {:.3g}, not 0.", pieces,
                         j + 1, spectrum.values[j]);
    }
    for (std::size_t i = 0; i <= j; ++i) {
      if (!(std::abs(products[j * k + i] - (i == j ? 1 : 0)) <= 1e-6)) {
        return fmt::format("Eigenvectors {} and {} are not orthonormal.", i + 1, j + 1);
      }
    }
  }
  return {};
}

}  // namespace cagtp::clustering
