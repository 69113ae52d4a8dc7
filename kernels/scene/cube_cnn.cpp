#include "kernels/scene/cube_cnn.hpp"

#include <algorithm>

#include "kernels/scene/gathered_product.hpp"

namespace cagtp::kernels::scene {
namespace {

constexpr int count = Filters::count;

/// Where each input of a filter lies among the spectra, at a sample's first position.
void find_taps(const Filters& filters, int sample, Offsets& taps) {
  taps.resize(row_at(9, filters.taps));
  for (int neighbour = 0; neighbour < 9; ++neighbour) {
    const std::ptrdiff_t first = filters.spectra.offset(9 * sample + neighbour);
    for (int tap = 0; tap < filters.taps; ++tap) {
      taps[neighbour * filters.taps + tap] = first + tap;
    }
  }
}

void pool(const Filters& filters, const float* responses, int sample) {
  float* outputs = filters.outputs + row_at(sample, filters.stride());
  std::uint8_t* winners = filters.winners + row_at(sample, filters.stride());
  const int size = filters.pooled() * count;
  for (int pooled = 0; pooled < filters.pooled(); ++pooled) {
    const float* first = responses + row_at(pooled, 2 * count);
    const float* second = 2 * pooled + 1 < filters.positions ? first + count : first;
    int won[count];
    for (int filter = 0; filter < count; ++filter) {
      won[filter] = second[filter] > first[filter] ? 1 : 0;
      outputs[pooled * count + filter] = std::max(first[filter], second[filter]);
    }
    std::copy_n(won, count, winners + row_at(pooled, count));
  }
  // tanh rises, so it can wait until after the pooling has halved its work.
  std::transform(outputs, outputs + size, outputs, [](float x) { return quick_tanh(x); });
  outputs[size] = 1;
}

}  // namespace

void Convolution::run_on_cpu(Core& core) const {
  const int inputs = 9 * filters.taps;
  const Offsets bands = offsets_of({0, filters.positions}, 2);
  const Offsets response_rows = offsets_of({0, filters.positions}, count);
  const Offsets weight_rows = offsets_of({0, inputs}, count);
  Offsets taps;
  std::vector<float> responses(row_at(filters.positions, count));
  const Range range = filters.samples[index_of(core)];
  for (int sample = range.begin; sample < range.end; ++sample) {
    find_taps(filters, sample, taps);
    for (const std::ptrdiff_t row : response_rows) {
      std::copy_n(weights + row_at(inputs, count), count, &responses[row]);
    }
    add({responses.data(), response_rows, filters.spectra.values, bands, taps, weights, weight_rows,
         count});
    pool(filters, responses.data(), sample);
  }
}

void ConvolutionBackward::run_on_cpu(Core& core) const {
  const int inputs = 9 * filters.taps;
  const Offsets bands = offsets_of({0, filters.positions}, 2);
  const Offsets response_rows = offsets_of({0, filters.positions}, count);
  const Offsets weight_rows = offsets_of({0, inputs}, count);
  Offsets taps;
  std::vector<float> responses(row_at(filters.pooled(), 2 * count));
  float biases[count] = {};
  float* part = weight_gradients + row_at(index_of(core), filters.weight_count());
  std::fill_n(part, filters.weight_count(), 0.0F);
  const Range range = filters.samples[index_of(core)];
  for (int sample = range.begin; sample < range.end; ++sample) {
    for (int pooled = 0; pooled < filters.pooled(); ++pooled) {
      const std::ptrdiff_t at = row_at(sample, filters.stride()) + row_at(pooled, count);
      float* pair = &responses[row_at(pooled, 2 * count)];
      for (int filter = 0; filter < count; ++filter) {
        const float slope = gradient[at + filter];
        const float second = slope * static_cast<float>(filters.winners[at + filter]);
        pair[filter] = slope - second;
        pair[count + filter] = second;
        biases[filter] += slope;
      }
    }
    find_taps(filters, sample, taps);
    add({part, weight_rows, filters.spectra.values, taps, bands, responses.data(), response_rows,
         count});
  }
  std::copy_n(biases, count, part + row_at(inputs, count));
}

void Hidden::run_on_cpu(Core& core) const {
  const int part = index_of(core) / outputs.count();
  const Range samples = outputs.rows_of(index_of(core) % outputs.count());
  const Range units = outputs.columns_of(index_of(core));
  float* first = sums + row_at(part, hidden_units) + units.begin;
  const Offsets rows = offsets_of(samples, parts.pieces() * hidden_units);
  for (const std::ptrdiff_t row : rows) {
    std::fill_n(first + row, units.size(), 0.0F);
  }
  add({first, rows, inputs, offsets_of(samples, round_up(parts.count, 4)),
       offsets_of(parts[part], 1), weights + units.begin, offsets_of(parts[part], hidden_units),
       units.size()});
}

void HiddenBackward::run_on_cpu(Core& core) const {
  const int piece = index_of(core);
  const Range all_samples{0, of_inputs.rows.count};
  const Range units = of_weights.columns_of(piece);
  const Offsets rows = offsets_of(of_weights.rows_of(piece), hidden_units);
  for (const std::ptrdiff_t row : rows) {
    std::fill_n(weight_gradient + row + units.begin, units.size(), 0.0F);
  }
  add({weight_gradient + units.begin, rows, inputs, offsets_of(of_weights.rows_of(piece), 1),
       offsets_of(all_samples, stride()), gradient + units.begin,
       offsets_of(all_samples, hidden_units), units.size()});

  // The inputs' gradient is found transposed, since that is cheaper than transposing the weights.
  const Range samples = of_inputs.rows_of(piece);
  const Range own = of_inputs.columns_of(piece);
  const int width = samples.size();
  std::vector<float> by_unit(row_at(hidden_units, width));
  std::vector<float> by_input(row_at(own.size(), width));
  for (int s = 0; s < width; ++s) {
    for (int unit = 0; unit < hidden_units; ++unit) {
      by_unit[unit * width + s] = gradient[row_at(samples.begin + s, hidden_units) + unit];
    }
  }
  if (width > 0) {
    add({by_input.data(), offsets_of({0, own.size()}, width), weights,
         offsets_of(own, hidden_units), offsets_of({0, hidden_units}, 1), by_unit.data(),
         offsets_of({0, hidden_units}, width), width});
  }
  for (int s = 0; s < width; ++s) {
    const std::ptrdiff_t at = row_at(samples.begin + s, stride()) + own.begin;
    for (int i = 0; i < own.size(); ++i) {
      input_gradient[at + i] =
          by_input[row_at(i, width) + s] * (1 - inputs[at + i] * inputs[at + i]);
    }
  }
}

}  // namespace cagtp::kernels::scene
