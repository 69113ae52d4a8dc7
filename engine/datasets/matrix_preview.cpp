#include "engine/datasets/matrix_preview.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "engine/base/units.hpp"

namespace cagtp {
namespace {

/// A pixel stands for a square block of the matrix, so that neither side is longer than this.
constexpr std::size_t longest_sparsity_side = 512;
constexpr double infinity = std::numeric_limits<double>::infinity();

trace::Dataset facts_of(const data::Matrix& matrix) {
  std::uint32_t longest_row = 0;
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    longest_row = std::max(longest_row, matrix.row_starts[row + 1] - matrix.row_starts[row]);
  }
  const double share =
      static_cast<double>(matrix.entries()) / static_cast<double>(matrix.rows * matrix.columns);
  return {.name = matrix.name,
          .facts = {{"Size", fmt::format("{} × {}", units::count(matrix.rows),
                                         units::count(matrix.columns))},
                    {"Entries",
                     fmt::format("{} ({:.3g}%)", units::count(matrix.entries()), 100 * share)},
                    {"Longest row", units::count(longest_row)},
                    {"Symmetric", data::is_symmetric(matrix) ? "yes" : "no"}},
          .kind = trace::DatasetKind::matrix,
          .shape = {matrix.rows, matrix.columns}};
}

trace::Image sparsity_of(const data::Matrix& matrix) {
  const std::size_t step =
      (std::max(matrix.rows, matrix.columns) + longest_sparsity_side - 1) / longest_sparsity_side;
  trace::Image image{.role = trace::Image::Role::sparsity,
                     .caption = "Sparsity",
                     .rows = static_cast<std::uint32_t>((matrix.rows + step - 1) / step),
                     .columns = static_cast<std::uint32_t>((matrix.columns + step - 1) / step)};
  std::vector<double> largest(std::size_t{image.rows} * image.columns);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; ++at) {
      double& block = largest[row / step * image.columns + matrix.column_of[at] / step];
      block =
          std::isnan(matrix.values[at]) ? infinity : std::max(block, std::abs(matrix.values[at]));
    }
  }

  double low = infinity;
  double high = 0;
  for (const double value : largest) {
    if (value == infinity) {
      image.classes[255] = "NaN or infinite";
    } else if (value > 0) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  if (low < high) {
    image.classes[1] = fmt::format("{:.3g}", low);
  }
  if (high > 0) {
    image.classes[254] = fmt::format("{:.3g}", high);
  }
  const double decades = low < high ? std::log10(high) - std::log10(low) : 0;
  for (const double value : largest) {
    if (value == 0 || value == infinity) {
      image.pixels.push_back(value == 0 ? 0 : 255);
    } else {
      const double level = decades > 0 ? (std::log10(value) - std::log10(low)) / decades : 1;
      image.pixels.push_back(static_cast<std::uint8_t>(1 + std::lround(253 * level)));
    }
  }
  return image;
}

}  // namespace

void send_matrix_preview(const data::Matrix& matrix, trace::Sink& sink) {
  sink.send(facts_of(matrix));
  sink.send(sparsity_of(matrix));
}

}  // namespace cagtp
