#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/data/matrix.hpp"
#include "kernels/random.hpp"

/// The matrices of the sparse experiments: generated ones, and products to check against.
namespace cagtp::sparse {

/// The same numbers from a seed with every compiler, which the standard distributions do not give.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_{seed} {}

  std::uint32_t below(std::size_t limit) {
    return static_cast<std::uint32_t>(std::uint64_t{next()} * limit >> 32U);
  }
  double between(double low, double high) { return low + (high - low) * next() * 0x1p-32; }

 private:
  std::uint32_t next() {
    return static_cast<std::uint32_t>(kernels::split_mix(seed_, drawn_++) >> 32U);
  }

  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

/// The five-point Laplacian on n points, which fill a square grid row by row.
data::Matrix poisson_matrix(std::size_t n);

/// n × n with `row_entries` random columns in each row, or all of them if there are fewer.
data::Matrix random_matrix(std::size_t n, std::size_t row_entries, std::uint64_t seed);

/// A·x in extended precision, beside |A|·|x|, which bounds the effect of rounding.
struct Product {
  std::vector<double> values;
  std::vector<double> sizes;
};
Product reference_product(const data::Matrix& matrix, const std::vector<double>& x);

/// Does not overflow where the result fits.
double norm_of(const std::vector<double>& values);

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

}  // namespace cagtp::sparse
