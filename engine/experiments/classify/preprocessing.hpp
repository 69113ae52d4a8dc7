#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/algorithms/learning/scaling.hpp"
#include "engine/datasets/calibration.hpp"

namespace cagtp::experiments::classification {

/// From a scene's pixels to what a model sees, in this order.
struct Preprocessing {
  std::size_t bands = 0;  // of the scene
  std::vector<std::size_t> kept = {};
  int window = 1;
  bool averaged = false;  // a window becomes its mean spectrum
  learning::Scaling scaling = {};
  std::vector<float> mean = {};            // of the scaled bands; empty without PCA
  std::vector<float> axes = {};            // [kept band][component]
  learning::Calibration calibration = {};  // of the scene at hand, applied as its bands are kept

  [[nodiscard]] std::size_t features() const {
    return axes.empty() ? kept.size() : axes.size() / kept.size();
  }

  /// Fits the scaling and, unless `components` is 0, the PCA. Whitened components have variance 1.
  void fit(learning::Samples spectra, learning::Scale scale, std::size_t components, bool whiten);

  /// Takes [spectrum][kept band] and gives [spectrum][feature].
  [[nodiscard]] std::vector<float> apply(std::vector<float> spectra) const;

  bool operator==(const Preprocessing&) const = default;
};

/// Parses "1-3, 104-108, 220", counted from 1, into bands counted from 0. Throws InputError.
std::vector<std::size_t> parse_bands(const std::string& text, std::size_t bands);

}  // namespace cagtp::experiments::classification
