#include "engine/algorithms/networks/architecture.hpp"

#include <cmath>
#include <random>

#include <fmt/core.h>

#include "engine/base/errors.hpp"

namespace cagtp::networks {

void Architecture::validate() const {
  if (bands < 1 || bands > max_bands) {
    throw InputError{fmt::format("A network takes 1 to {} bands, not {}.", max_bands, bands)};
  }
  if (classes < 1 || classes > max_classes) {
    throw InputError{fmt::format("A network takes 1 to {} classes, not {}.", max_classes, classes)};
  }
  if (model == Model::cube_cnn && window != 3) {
    throw InputError{fmt::format(
        "cube-cnn sees a window of 3 pixels per side, not {}. residual takes other sizes.",
        window)};
  }
  if (window < 1 || window > max_window || window % 2 == 0) {
    throw InputError{
        fmt::format("The window must be an odd number from 1 to {}, not {}.", max_window, window)};
  }
}

std::vector<Layer> Architecture::layers() const {
  std::vector<Layer> all;
  const auto add = [&](int inputs, int outputs) {
    all.push_back({all.empty() ? 0 : all.back().first + all.back().size(),
                   static_cast<std::size_t>(inputs), static_cast<std::size_t>(outputs)});
  };
  if (model == Model::cube_cnn) {
    add(9 * taps(), filters);
    add(pooled() * filters, hidden_units);
  } else {
    add(bands, channels);
    for (int layer = 1; layer <= 3; ++layer) {
      add(9 * channels, channels);
    }
  }
  add(features(), classes);
  return all;
}

std::size_t Architecture::weight_count() const {
  const Layer last = layers().back();
  return last.first + last.size();
}

std::vector<float> initial_weights(const Architecture& architecture, std::uint64_t seed) {
  std::mt19937_64 random{seed};
  std::vector<float> weights;
  for (const Layer& layer : architecture.layers()) {
    const double bound = 1 / std::sqrt(static_cast<double>(layer.inputs));
    for (std::size_t i = 0; i < layer.size(); ++i) {
      // The standard's distributions differ between libraries.
      const double unit = static_cast<double>(random() >> 11U) * 0x1p-53;
      weights.push_back(static_cast<float>(bound * (2 * unit - 1)));
    }
  }
  return weights;
}

std::size_t mirrored(std::ptrdiff_t at, std::size_t size) {
  const auto distance = static_cast<std::size_t>(std::abs(at));
  if (distance < size) {
    return distance;
  }
  const std::size_t period = std::max<std::size_t>(2 * size - 2, 1);
  const std::size_t phase = distance % period;
  return phase < size ? phase : period - phase;
}

void append_window(std::vector<std::uint32_t>& pixels, int window, std::size_t rows,
                   std::size_t columns, std::size_t row, std::size_t column) {
  const int reach = window / 2;
  for (int down = -reach; down <= reach; ++down) {
    const std::size_t line = mirrored(static_cast<std::ptrdiff_t>(row) + down, rows) * columns;
    for (int right = -reach; right <= reach; ++right) {
      pixels.push_back(static_cast<std::uint32_t>(
          line + mirrored(static_cast<std::ptrdiff_t>(column) + right, columns)));
    }
  }
}

}  // namespace cagtp::networks
