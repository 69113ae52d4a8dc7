#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/algorithms/networks/architecture.hpp"
#include "engine/algorithms/svm/svm.hpp"
#include "engine/datasets/trained_on.hpp"
#include "engine/experiments/classify/preprocessing.hpp"

namespace cagtp::experiments::classification {

using learning::ClassId;

struct Network {
  networks::Architecture architecture;
  std::vector<float> weights;
  bool operator==(const Network&) const = default;
};

/// All that is needed to map a scene. It has a network, an SVM, or an SVM on a network's features.
/// Both number the classes from 0, in the order of `classes`.
struct Model {
  Preprocessing preprocessing = {};
  std::vector<double> wavelengths = {};  // of all the scene's bands, where they are known
  std::string wavelength_unit = {};
  std::vector<ClassId> classes = {};  // ascending
  learning::ClassNames names = {};
  std::map<ClassId, std::uint32_t> colors = {};
  learning::TrainedOn origin = {};
  std::optional<Network> network = {};
  std::optional<svm::Model> machine = {};

  /// As the `model` parameter has it.
  [[nodiscard]] std::string kind() const;
};

/// Throws InputError unless the scene has the bands that the model was trained on.
void require_same_bands(const Model& model, const data::Scene& scene);

/// A saved model, set to read this scene in its own units and, where classes go by name, to give
/// them the ids of the scene's labels, which may not ascend. Throws InputError if it does not suit.
Model suited_to(Model model, const Dataset& dataset, std::vector<std::string>& remarks);

/// The file is JSON; docs/classify.md lists its fields.
void write_model(const std::filesystem::path& path, const Model& model);

/// Throws InputError, naming the file and the cause.
Model read_model(const std::filesystem::path& path);

}  // namespace cagtp::experiments::classification
