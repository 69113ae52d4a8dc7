#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"

/// The units in which a model sees a scene.
namespace cagtp::learning {

/// A band's value is stored × scale + offset. Both are empty for values as they are stored.
struct Calibration {
  std::vector<double> scale = {};
  std::vector<double> offset = {};

  [[nodiscard]] double operator()(float stored, std::size_t band) const {
    return scale.empty() ? stored : stored * scale[band] + offset[band];
  }
  bool operator==(const Calibration&) const = default;
};

/// What the scene declares.
inline Calibration calibration_of(const data::Scene& scene) { return {scene.scale, scene.offset}; }

struct Units {
  Calibration declared;     // by the training scene
  double level = 0;         // of the training pixels
  double stored_level = 0;  // the same, as they were stored
};

/// The typical size of calibrated values: the geometric mean, over spectra, of their mean
/// magnitude. Zeros and missing values do not count. Its arguments must outlive it.
class Level {
 public:
  Level(const data::Scene& scene, const Calibration& calibration,
        std::span<const std::size_t> bands)
      : scene_{scene}, calibration_{calibration}, bands_{bands} {}

  void add(std::span<const float> spectrum);

  /// 0 if nothing has counted.
  [[nodiscard]] double value() const;

 private:
  const data::Scene& scene_;
  const Calibration& calibration_;
  std::span<const std::size_t> bands_;
  double logarithms_ = 0;
  std::size_t count_ = 0;
};

/// What brings these bands of a scene into a model's units: the scene's own calibration. Where just
/// one of the two scenes declares any, and the values fit the model only if both are stored alike,
/// it is the training scene's, and a remark says so. Throws InputError if the values are of another
/// order of magnitude than the model's.
Calibration calibration_for(const Units& model, const data::Scene& scene,
                            std::span<const std::size_t> bands, std::vector<std::string>& remarks);

/// For a model that records no units: a remark if the stored values of these bands are of another
/// order of magnitude than `level`, and otherwise nothing.
std::string units_remark(double level, const data::Scene& scene,
                         std::span<const std::size_t> bands);

}  // namespace cagtp::learning
