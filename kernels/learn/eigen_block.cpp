#include "kernels/learn/eigen_block.hpp"

#include <cstring>

#include "kernels/linalg/dense/vector.hpp"

namespace cagtp::kernels::eigen_block {
namespace {

using Four = dense::Vector<double>;

/// Several quads of a row at once, to read each entry less often and keep that many sums in flight.
template <std::size_t Count>
[[gnu::always_inline]] inline void multiply_part(const Multiply& task, std::size_t row,
                                                 std::size_t first) {
  const std::size_t quads = task.slabs.quads;
  Four sums[Count] = {};
  const auto add = [&](double factor, const Quad* from) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) {
      Four values;
      std::memcpy(&values, from + first + i, sizeof values);
      sums[i] += factor * values;
    }
  };
  for (std::uint32_t entry = task.row_starts[row]; entry < task.row_starts[row + 1]; ++entry) {
    add(task.factors[0] * task.weights[entry], task.in + task.column_of[entry] * quads);
  }
  add(task.factors[1], task.in + row * quads);
  if (task.factors[2] != 0) {
    add(task.factors[2], task.out + row * quads);
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < Count; ++i) {
    const Four sum = sums[i];
    std::memcpy(task.out[row * quads + first + i].at, &sum, sizeof sum);
  }
}

CAGTP_FOR_EACH_CPU void multiply_slab(const Multiply& task, std::uint32_t slab) {
  for (std::size_t row = task.slabs.begin(slab); row < task.slabs.begin(slab + 1); ++row) {
    std::size_t quad = 0;
    for (; quad + 3 <= task.slabs.quads; quad += 3) {
      multiply_part<3>(task, row, quad);
    }
    for (; quad < task.slabs.quads; ++quad) {
      multiply_part<1>(task, row, quad);
    }
  }
}

}  // namespace

void Multiply::run_on_cpu(Core& core) const { multiply_slab(*this, core.index()); }

}  // namespace cagtp::kernels::eigen_block
