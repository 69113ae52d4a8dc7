#include "engine/algorithms/dense/input.hpp"

#include <cmath>

namespace cagtp::dense {

std::vector<double> probe_vector(std::size_t size) {
  constexpr std::uint64_t seed = 0xfffff;
  std::vector<double> probe(size);
  for (std::size_t i = 0; i < size; ++i) {
    const double drawn = noise(seed, i);
    probe[i] = std::copysign(0.75, drawn) + drawn / 2;
  }
  return probe;
}

}  // namespace cagtp::dense
