#include <algorithm>

#include "kernels/scene/adamw.hpp"
#include "kernels/scene/softmax.hpp"

namespace cagtp::kernels::scene {

void Softmax::run_on_cpu(Core& core) const { run(core); }
void SoftmaxLoss::run_on_cpu(Core& core) const { run(core); }

void AdamW::run_on_cpu(Core& core) const {
  const std::uint32_t step = progress->begun;
  const Rule now = rule(step);
  Range range = strips[index_of(core)];
  for (const Gradient& layer : layers) {
    const Split values{4 * layer.quads, 4 * layer.strip_quads()};
    const int end = values[std::max(range.end, 0)].begin;
    constexpr int lot = 512;
    for (int first = values[std::max(range.begin, 0)].begin; first < end; first += lot) {
      const int size = std::min(lot, end - first);
      float sums[lot] = {};
      for (int part = 0; part < layer.count; ++part) {
        const float* terms = layer.parts + row_at(part, values.count) + first;
        for (int i = 0; i < size; ++i) {
          sums[i] += terms[i];
        }
      }
      const std::ptrdiff_t at = row_at(layer.first_quad, 4) + first;
      for (int i = 0; i < size; ++i) {
        now.apply(sums[i], weights[at + i], first_moments[at + i], second_moments[at + i]);
      }
    }
    range = {range.begin - layer.strips(), range.end - layer.strips()};
  }
  turn_over(core, step);
}

}  // namespace cagtp::kernels::scene
