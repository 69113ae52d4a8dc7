#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/scene/adamw.hpp"
#include "kernels/scene/softmax.hpp"

namespace cagtp::kernels::scene {

void Softmax::run_on_cpu(Core& core) const { run(core); }
void SoftmaxLoss::run_on_cpu(Core& core) const { run(core); }

AdamW::Rule AdamW::Rule::at(std::uint32_t step, std::uint32_t steps, double rate,
                            double weight_decay) {
  const double now = rate * (1 + std::cos(std::numbers::pi * step / steps)) / 2;
  return {static_cast<float>(1 - now * weight_decay),
          static_cast<float>(now / (1 - std::pow(0.9, step + 1))),
          static_cast<float>(1 / std::sqrt(1 - std::pow(0.999, step + 1)))};
}

void AdamW::run_on_cpu(Core& core) const {
  const std::uint32_t step = progress->begun;
  const Rule now = rules[step - 1];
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
