#include "kernels/scene/residual.hpp"

#include <algorithm>

#include "kernels/scene/gathered_product.hpp"

namespace cagtp::kernels::scene {
namespace {

constexpr int matrix = channels * channels;

/// The rows that have a certain neighbour, and where it is. No work is spent on the zeros outside.
struct Pairs {
  Offsets own;
  Offsets other;

  Pairs(const Neighbours& neighbours, Range rows, int neighbour) {
    own.reserve(rows.size());
    other.reserve(rows.size());
    for (int row = rows.begin; row < rows.end; ++row) {
      if (neighbours.has(row, neighbour)) {
        own.push_back(row_at(row, channels));
        other.push_back(row_at(row + neighbours.distance(neighbour), channels));
      }
    }
  }
};

Offsets spectra_of(const Spectra& spectra, Range rows) {
  Offsets offsets(rows.size());
  for (int i = 0; i < rows.size(); ++i) {
    offsets[i] = spectra.offset(rows.begin + i);
  }
  return offsets;
}

std::span<float> rows_of(float* activation, Range rows) {
  return {activation + row_at(rows.begin, channels), activation + row_at(rows.end, channels)};
}

void add_biases_and_rectify(float* outputs, Range rows, const float* biases) {
  for (int row = rows.begin; row < rows.end; ++row) {
    float* values = outputs + row_at(row, channels);
    for (int channel = 0; channel < channels; ++channel) {
      values[channel] = std::max(values[channel] + biases[channel], 0.0F);
    }
  }
}

void sum_rows(const float* gradient, Range rows, float* to) {
  float sums[channels] = {};
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int channel = 0; channel < channels; ++channel) {
      sums[channel] += gradient[row_at(row, channels) + channel];
    }
  }
  std::copy_n(sums, channels, to);
}

void sum_weight_gradient(const ResidualBackward& task, int part, int neighbour) {
  float* first = task.weight_gradients + row_at(part, residual_weights);
  float* sums = first + row_at(neighbour, matrix);
  const Pairs pairs{task.neighbours, task.parts[part], neighbour};
  std::fill_n(sums, matrix, 0.0F);
  add({sums, offsets_of({0, channels}, channels), task.inputs, offsets_of({0, channels}, 1),
       pairs.other, task.gradient, pairs.own, channels});
  if (neighbour == 0) {
    sum_rows(task.gradient, task.parts[part], first + row_at(9, matrix));
  }
}

void pass_back(const ResidualBackward& task, Range rows) {
  const std::span<float> sums = rows_of(task.input_gradient, rows);
  std::copy_n(task.gradient + row_at(rows.begin, channels), sums.size(), sums.begin());
  const Offsets steps = offsets_of({0, channels}, 1);
  const Offsets lines = offsets_of({0, channels}, channels);
  alignas(64) float transposed[channels][channels];
  for (int neighbour = 0; neighbour < 9; ++neighbour) {
    const float* weights = task.weights + row_at(neighbour, matrix);
    for (int output = 0; output < channels; ++output) {
      for (int input = 0; input < channels; ++input) {
        transposed[output][input] = weights[input * channels + output];
      }
    }
    const Pairs pairs{task.neighbours, rows, 8 - neighbour};
    add({task.input_gradient, pairs.own, task.gradient, pairs.other, steps, &transposed[0][0],
         lines, channels});
  }
  const float* inputs = task.inputs + row_at(rows.begin, channels);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const float sum = sums[i];
    sums[i] = inputs[i] > 0 ? sum : 0;
  }
}

}  // namespace

void Projection::run_on_cpu(Core& core) const {
  const Range range = rows[index_of(core)];
  const Range bands{0, spectra.bands};
  std::ranges::fill(rows_of(outputs, range), 0.0F);
  add({outputs, offsets_of(range, channels), spectra.values, spectra_of(spectra, range),
       offsets_of(bands, 1), weights, offsets_of(bands, channels), channels});
  add_biases_and_rectify(outputs, range, weights + row_at(bands.end, channels));
}

void ProjectionBackward::run_on_cpu(Core& core) const {
  const int part = index_of(core) / bands().pieces();
  const Range own = bands()[index_of(core) % bands().pieces()];
  float* sums = weight_gradients + row_at(part, weight_count());
  std::ranges::fill(rows_of(sums, own), 0.0F);
  add({sums, offsets_of(own, channels), spectra.values, offsets_of(own, 1),
       spectra_of(spectra, parts[part]), gradient, offsets_of(parts[part], channels), channels});
  if (own.end == spectra.bands) {
    sum_rows(gradient, parts[part], sums + row_at(own.end, channels));
  }
}

void ResidualForward::run_on_cpu(Core& core) const {
  const Range range = rows[index_of(core)];
  const std::span<float> sums = rows_of(outputs, range);
  std::copy_n(inputs + row_at(range.begin, channels), sums.size(), sums.begin());
  const Offsets steps = offsets_of({0, channels}, 1);
  const Offsets lines = offsets_of({0, channels}, channels);
  for (int neighbour = 0; neighbour < 9; ++neighbour) {
    const Pairs pairs{neighbours, range, neighbour};
    add({outputs, pairs.own, inputs, pairs.other, steps, weights + row_at(neighbour, matrix), lines,
         channels});
  }
  add_biases_and_rectify(outputs, range, weights + row_at(9, matrix));
}

void ResidualBackward::run_on_cpu(Core& core) const {
  const int task = index_of(core);
  if (task < weight_tasks()) {
    sum_weight_gradient(*this, task / 9, task % 9);
  } else {
    pass_back(*this, rows[task - weight_tasks()]);
  }
}

}  // namespace cagtp::kernels::scene
