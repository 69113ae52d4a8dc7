#include "engine/datasets/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/datasets/labels.hpp"

namespace cagtp {
namespace {

/// Of a scene on disk, a mean reads rows that hold about this many values, so that a click is
/// quick.
constexpr std::size_t most_values_read = std::size_t{1} << 24;

class Mean {
 public:
  /// Of the pixels of `rows` that `takes(row, column)` accepts.
  Mean(const data::Scene& scene, const std::vector<std::size_t>& rows, const auto& takes)
      : scene_{scene}, sums_(scene.bands), counts_(scene.bands) {
    std::vector<float> values(scene.columns * scene.bands);
    const std::size_t step =
        scene.source ? 1 + (rows.size() - 1) * values.size() / most_values_read : 1;
    sampled_ = step > 1;
    for (std::size_t r = 0; r < rows.size(); r += step) {
      scene.read_rows(rows[r], 1, values.data());
      for (std::size_t column = 0; column < scene.columns; ++column) {
        if (takes(rows[r], column)) {
          add(&values[column * scene.bands]);
        }
      }
    }
  }

  [[nodiscard]] trace::Series series(std::string name) const {
    trace::Series series{.name = std::move(name)};
    for (std::size_t band = 0; band < scene_.bands; ++band) {
      series.x.push_back(scene_.wavelengths.empty() ? static_cast<double>(band + 1)
                                                    : scene_.wavelengths[band]);
      const bool measured = counts_[band] > 0 && std::ranges::count(scene_.bad_bands, band) == 0;
      const double mean = measured ? sums_[band] / static_cast<double>(counts_[band]) : NAN;
      series.y.push_back(scene_.scale.empty() ? mean
                                              : mean * scene_.scale[band] + scene_.offset[band]);
    }
    return series;
  }

  [[nodiscard]] std::string extent() const {
    return fmt::format("{}{} {}", sampled_ ? "a sample of " : "", units::count(pixels_),
                       pixels_ == 1 ? "pixel" : "pixels");
  }

 private:
  void add(const float* spectrum) {
    ++pixels_;
    for (std::size_t band = 0; band < scene_.bands; ++band) {
      if (std::isfinite(spectrum[band]) && spectrum[band] != scene_.no_data) {
        sums_[band] += spectrum[band];
        ++counts_[band];
      }
    }
  }

  const data::Scene& scene_;
  std::vector<double> sums_;
  std::vector<std::size_t> counts_;
  std::size_t pixels_ = 0;
  bool sampled_ = false;
};

/// 0 if no pixel is labelled.
std::uint16_t commonest_class(const data::GroundTruth& truth, const Rectangle& area) {
  std::vector<std::size_t> counts(UINT16_MAX + 1);
  for (std::size_t row = area.top; row < area.bottom; ++row) {
    for (std::size_t column = area.left; column < area.right; ++column) {
      ++counts[truth.classes[row * truth.columns + column]];
    }
  }
  counts[0] = 0;
  return static_cast<std::uint16_t>(std::ranges::max_element(counts) - counts.begin());
}

void add_class_mean(trace::Plot& plot, const data::Scene& scene, const data::GroundTruth& truth,
                    std::uint16_t id) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < truth.rows; ++row) {
    const std::uint16_t* first = &truth.classes[row * truth.columns];
    if (std::find(first, first + truth.columns, id) != first + truth.columns) {
      rows.push_back(row);
    }
  }
  const Mean mean{scene, rows, [&](std::size_t row, std::size_t column) {
                    return truth.classes[row * truth.columns + column] == id;
                  }};
  const std::string name = learning::name_in(truth.names, id);
  plot.series.push_back(mean.series("mean of " + name));
  plot.note += fmt::format(" The mean of {} is over {}.", name, mean.extent());
}

}  // namespace

trace::Plot spectrum_of(const Dataset& dataset, const Rectangle& area) {
  const data::Scene& scene = dataset.scene;
  std::vector<std::size_t> rows;
  for (std::size_t row = area.top; row < area.bottom; ++row) {
    rows.push_back(row);
  }
  const Mean mean{scene, rows, [&](std::size_t /*row*/, std::size_t column) {
                    return column >= area.left && column < area.right;
                  }};
  const bool one = rows.size() == 1 && area.right == area.left + 1;
  trace::Plot plot{
      .title = "Spectrum",
      .x_label = scene.wavelengths.empty()       ? "Band"
                 : scene.wavelength_unit.empty() ? "Wavelength"
                                                 : "Wavelength (" + scene.wavelength_unit + ")",
      .y_label = scene.scale.empty() ? "Value, as stored" : "Value, with the declared scale",
      .series = {mean.series(one ? "pixel" : "mean")},
      .note =
          one ? fmt::format("Row {}, column {}, counted from 0.", area.top, area.left)
              : fmt::format("The mean of rows {} to {} and columns {} to {}, counted from 0: {}.",
                            area.top, area.bottom - 1, area.left, area.right - 1, mean.extent())};
  const auto missing = [](double value) { return std::isnan(value); };
  if (std::ranges::all_of(plot.series[0].y, missing)) {
    plot.note += " It has no data.";
  } else if (std::ranges::any_of(plot.series[0].y, missing)) {
    plot.note += " The gaps are bands that are bad or have no data.";
  }
  if (const auto& truth = dataset.truth) {
    if (const std::uint16_t id = commonest_class(*truth, area); id != 0) {
      add_class_mean(plot, scene, *truth, id);
    } else {
      plot.note += " It has no label.";
    }
  }
  return plot;
}

}  // namespace cagtp
