#include "engine/data/strips.hpp"

#include <algorithm>

#include "engine/data/detail/source.hpp"

namespace cagtp::data {

double scan(const Scene& scene, const std::function<void(std::span<const float>)>& visit) {
  if (!scene.source) {
    visit(scene.values);
    return scene.sum;
  }
  const auto* source = dynamic_cast<const detail::Source*>(scene.source.get());
  const std::size_t width = scene.columns * scene.bands;
  const std::size_t step = detail::rows_a_read(width);
  std::vector<float> values;
  double sum = scene.sum;
  for (std::size_t row = 0; row < scene.rows; row += step) {
    const std::size_t count = std::min(step, scene.rows - row);
    values.resize(count * width);
    if (source != nullptr) {
      sum += source->read(row, count, values.data());
    } else {
      scene.read_rows(row, count, values.data());
    }
    visit(values);
  }
  return sum;
}

std::vector<float> sample_bands(const Scene& scene, std::span<const std::size_t> bands,
                                std::size_t step, const trace::Region& region) {
  const auto* source = dynamic_cast<const detail::Source*>(scene.source.get());
  std::vector<float> sampled;
  sampled.reserve((region.rows + step - 1) / step * ((region.columns + step - 1) / step) *
                  bands.size());
  std::vector<float> values(scene.columns * std::max(scene.bands, bands.size()));
  for (std::size_t row = region.row; row < region.row + region.rows; row += step) {
    const bool chosen = source != nullptr;
    if (chosen) {
      source->read_bands(row, bands, values.data());
    } else {
      scene.read_rows(row, 1, values.data());
    }
    for (std::size_t column = region.column; column < region.column + region.columns;
         column += step) {
      for (std::size_t b = 0; b < bands.size(); ++b) {
        sampled.push_back(
            values[chosen ? column * bands.size() + b : column * scene.bands + bands[b]]);
      }
    }
  }
  return sampled;
}

}  // namespace cagtp::data
