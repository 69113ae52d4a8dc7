#include "engine/experiments/classify/model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/errors.hpp"

namespace cagtp::experiments::classification {
namespace {

/// One sensor's calibration drifts by less than this share of a wavelength between flights.
constexpr double wavelength_tolerance = 0.01;

}  // namespace

std::string Model::kind() const {
  if (!network) {
    return "svm";
  }
  if (network->architecture.model == networks::Model::residual) {
    return "residual";
  }
  return machine ? "cube-cnn-svm" : "cube-cnn";
}

std::string fingerprint_of(const data::Scene& scene) {
  std::vector<float> row(scene.columns * scene.bands);
  scene.read_rows(scene.rows / 2, 1, row.data());
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, a value at a time
  for (const float value : row) {
    hash = (hash ^ std::bit_cast<std::uint32_t>(std::isnan(value) ? 0 : value)) * 0x100000001b3;
  }
  return fmt::format("{}x{}:{:016x}", scene.rows, scene.columns, hash);
}

void require_same_bands(const Model& model, const data::Scene& scene) {
  if (scene.bands != model.preprocessing.bands) {
    throw InputError{fmt::format(
        "{} has {} bands, but the model was trained on the {} of {}. Use a scene with those bands, "
        "or train a new model.",
        scene.name, scene.bands, model.preprocessing.bands, model.origin.scene)};
  }
  const bool comparable =
      model.wavelengths.size() == scene.bands && scene.wavelengths.size() == scene.bands;
  // Micrometres and nanometres are told apart by size, since files name units in many ways.
  const double ratio = comparable ? scene.wavelengths.back() / model.wavelengths.back() : 1;
  const double unit = ratio > 30 ? 1000 : (ratio < 0.03 ? 0.001 : 1);
  for (const std::size_t band : model.preprocessing.kept) {
    if (comparable && std::abs(scene.wavelengths[band] - unit * model.wavelengths[band]) >
                          wavelength_tolerance * std::abs(scene.wavelengths[band])) {
      throw InputError{fmt::format(
          "Band {} of {} lies at {:g} {}, but the model's at {:g} {}. Resample the scene to the "
          "bands of {}, or train a new model.",
          band + 1, scene.name, scene.wavelengths[band], scene.wavelength_unit,
          model.wavelengths[band], model.wavelength_unit, model.origin.scene)};
    }
    if (std::ranges::count(scene.bad_bands, band) > 0) {
      throw InputError{
          fmt::format("{} marks band {} as bad, but the model uses it. Train the model again with "
                      "drop-bands={}.",
                      scene.name, band + 1, learning::band_list(scene.bad_bands))};
    }
  }
}

}  // namespace cagtp::experiments::classification
