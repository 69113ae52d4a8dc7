#include "engine/datasets/calibration.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/errors.hpp"

namespace cagtp::learning {
namespace {

/// Open water is about 20 times as dark as land. Units differ by 100, 255 or 10,000.
constexpr double other_units_ratio = 50;
constexpr double other_ground_ratio = 5;

double ratio(double one, double other) {
  return one > 0 && other > 0 ? std::max(one / other, other / one) : 1;
}

/// Of some rows, spread over the scene.
double level_of(const data::Scene& scene, const Calibration& calibration,
                std::span<const std::size_t> bands) {
  constexpr std::size_t most_rows = 16;
  Level level{scene, calibration, bands};
  std::vector<float> values(scene.columns * scene.bands);
  const std::size_t step = (scene.rows + most_rows - 1) / most_rows;
  for (std::size_t row = step / 2; row < scene.rows; row += step) {
    scene.read_rows(row, 1, values.data());
    for (std::size_t column = 0; column < scene.columns; ++column) {
      level.add(std::span{values}.subspan(column * scene.bands, scene.bands));
    }
  }
  return level.value();
}

}  // namespace

void Level::add(std::span<const float> spectrum) {
  double sum = 0;
  std::size_t count = 0;
  for (const std::size_t band : bands_) {
    if (const float stored = spectrum[band];
        std::isfinite(stored) && stored != 0 && stored != scene_.no_data) {
      sum += std::abs(calibration_(stored, band));
      ++count;
    }
  }
  if (sum > 0) {
    logarithms_ += std::log(sum / static_cast<double>(count));
    ++count_;
  }
}

double Level::value() const {
  return count_ == 0 ? 0 : std::exp(logarithms_ / static_cast<double>(count_));
}

Calibration calibration_for(const Units& model, const data::Scene& scene,
                            std::span<const std::size_t> bands, std::vector<std::string>& remarks) {
  Calibration own = calibration_of(scene);
  const double level = level_of(scene, own, bands);
  if (ratio(level, model.level) <= other_units_ratio) {
    return own;
  }
  const Calibration& trained = model.declared;
  if (own.scale.empty() != trained.scale.empty() &&
      (trained.scale.empty() || trained.scale.size() == scene.bands) &&
      ratio(level_of(scene, {}, bands), model.stored_level) <= other_ground_ratio) {
    remarks.push_back(fmt::format(
        "{} declares {} scale, and the model's training scene declared {}. Their stored values are "
        "alike, so both are read in the same way.",
        scene.name, own.scale.empty() ? "no" : "a", own.scale.empty() ? "one" : "none"));
    return trained;
  }
  throw InputError{fmt::format(
      "{} holds values around {:.3g}, but the model was trained on values around {:.3g}, so their "
      "units differ. Declare the scene's scale (`gdal_edit.py -scale`, or `reflectance scale "
      "factor` in an ENVI header), convert its values, or train a new model.",
      scene.name, level, model.level)};
}

std::string units_remark(double level, const data::Scene& scene,
                         std::span<const std::size_t> bands) {
  const double stored = level_of(scene, {}, bands);
  return ratio(stored, level) <= other_units_ratio
             ? ""
             : fmt::format(
                   "{} stores values around {:.3g}, but the model was trained on values around "
                   "{:.3g}, so the map is meaningless. A model of version 1 works on values as "
                   "they are stored: train it again.",
                   scene.name, stored, level);
}

}  // namespace cagtp::learning
