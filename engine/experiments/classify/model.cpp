#include "engine/experiments/classify/model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/datasets/scene_labels.hpp"

namespace cagtp::experiments::classification {
namespace {

/// One sensor's calibration drifts by less than this share of a wavelength between flights.
constexpr double wavelength_tolerance = 0.01;

void adopt_ids(Model& model, const Dataset& dataset) {
  const auto ids = learning::match_classes({"The model",
                                            {model.classes.begin(), model.classes.end()},
                                            model.names,
                                            model.origin.classes_by_name},
                                           learning::legend_of(dataset));
  const learning::ClassNames names = std::exchange(model.names, {});
  const auto colors = std::exchange(model.colors, {});
  for (ClassId& id : model.classes) {
    const ClassId own = std::exchange(id, ids.at(id));
    if (names.contains(own) || id != own) {
      model.names[id] = names.contains(own) ? names.at(own) : std::to_string(own);
    }
    if (colors.contains(own)) {
      model.colors[id] = colors.at(own);
    }
  }
}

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

void require_same_bands(const Model& model, const data::Scene& scene) {
  if (scene.bands != model.preprocessing.bands) {
    throw InputError{fmt::format(
        "{} has {} bands, but the model was trained on the {} of {}. Use a scene with those bands, "
        "or train a new model.",
        scene.name, scene.bands, model.preprocessing.bands, model.origin.grid.name)};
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
          model.wavelengths[band], model.wavelength_unit, model.origin.grid.name)};
    }
    if (std::ranges::count(scene.bad_bands, band) > 0) {
      throw InputError{
          fmt::format("{} marks band {} as bad, but the model uses it. Train the model again with "
                      "drop-bands={}.",
                      scene.name, band + 1, learning::band_list(scene.bad_bands))};
    }
  }
}

Model suited_to(Model model, const Dataset& dataset, std::vector<std::string>& remarks) {
  require_same_bands(model, dataset.scene);
  if (const auto& units = model.origin.units) {
    model.preprocessing.calibration =
        learning::calibration_for(*units, dataset.scene, model.preprocessing.kept, remarks);
  } else if (const learning::Scaling& scaling = model.preprocessing.scaling;
             !scaling.origins.empty()) {
    double level = 0;
    for (std::size_t f = 0; f < scaling.origins.size(); ++f) {
      level += std::hypot(scaling.origins[f], scaling.units[f]) /
               static_cast<double>(scaling.origins.size());
    }
    if (std::string remark = learning::units_remark(level, dataset.scene, model.preprocessing.kept);
        !remark.empty()) {
      remarks.push_back(std::move(remark));
    }
  }
  if (dataset.truth) {
    adopt_ids(model, dataset);
  }
  return model;
}

}  // namespace cagtp::experiments::classification
