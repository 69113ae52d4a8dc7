#include "kernels/learn/svm_vote.hpp"

#include <algorithm>

#include "kernels/linalg/dense/vector.hpp"

namespace cagtp::kernels::svm {
namespace {

CAGTP_FOR_EACH_CPU void add_scaled(double* sums, const float* values, double factor, int count) {
  for (int i = 0; i < count; ++i) {
    sums[i] += factor * values[i];
  }
}

}  // namespace

void Weigh::run_on_cpu(Core& core) const {
  const int index = static_cast<int>(core.index());
  const Share& share = shares[index / tasks_a_share()];
  const int begin = index % tasks_a_share() * tile_samples;
  const int count = std::min(tile_samples, samples - begin);
  const std::ptrdiff_t stride = stride_for(samples);
  double* const own = sums + share.first_sum * stride + begin;
  for (int other = 0; other < share.sums; ++other) {
    std::fill_n(own + other * stride, count, 0.0);
  }
  for (std::ptrdiff_t v = 0; v < share.vectors; ++v) {
    for (int other = 0; other < share.sums; ++other) {
      if (const float coefficient = share.coefficients[v * Share::width + other];
          coefficient != 0) {
        add_scaled(own + other * stride, kernel + (share.first_vector + v) * stride + begin,
                   coefficient, count);
      }
    }
  }
}

void Vote::run_on_cpu(Core& core) const { run(core); }

void Score::run_on_cpu(Core& core) const {
  const int from = first_sample(core.index());
  for (int sample = from; sample < std::min(end, from + threads); ++sample) {
    // The matrix is symmetric, and a core reads a row faster than a column.
    const float* const row = kernel + std::ptrdiff_t{sample} * stride;
    winners[sample] = winner_by([&](std::uint32_t member, std::uint32_t to) {
      double sum = 0;
      for (; member < to; ++member) {
        sum += variables[member].weight * row[columns[member]];
      }
      return sum;
    });
  }
}

}  // namespace cagtp::kernels::svm
