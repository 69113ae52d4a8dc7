#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/algorithms/networks/architecture.hpp"
#include "engine/algorithms/svm/svm.hpp"
#include "engine/experiments/classify/preprocessing.hpp"

namespace cagtp::experiments::classification {

using learning::ClassId;

struct Network {
  networks::Architecture architecture;
  std::vector<float> weights;
  bool operator==(const Network&) const = default;
};

/// Where a model was trained. It lets a later run keep those pixels out of its scores.
struct Origin {
  std::string scene;
  std::string fingerprint;
  std::vector<std::uint32_t> pixels;  // ascending
  bool operator==(const Origin&) const = default;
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
  Origin origin = {};
  std::optional<Network> network = {};
  std::optional<svm::Model> machine = {};

  /// As the `model` parameter has it.
  [[nodiscard]] std::string kind() const;
  bool operator==(const Model&) const = default;
};

/// Tells one scene from another, whatever its name and format, by its shape and one row.
std::string fingerprint_of(const data::Scene& scene);

/// Throws InputError unless the scene has the bands that the model was trained on.
void require_same_bands(const Model& model, const data::Scene& scene);

/// The file is JSON; docs/classify.md lists its fields.
void write_model(const std::filesystem::path& path, const Model& model);

/// Throws InputError, naming the file and the cause.
Model read_model(const std::filesystem::path& path);

}  // namespace cagtp::experiments::classification
