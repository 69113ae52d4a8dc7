#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "engine/data/placement.hpp"
#include "engine/datasets/calibration.hpp"
#include "engine/datasets/split.hpp"

namespace cagtp::learning {

/// What a saved model knows of its training scene. A model of version 1 has only `grid.name`,
/// `fingerprint` and `pixels`.
struct TrainedOn {
  static constexpr std::size_t widest_guard = 255;

  data::Grid grid = {};
  std::string fingerprint = {};
  std::vector<std::uint32_t> pixels = {};  // that trained, ascending
  std::vector<std::uint32_t> hashes = {};  // of each one's spectrum
  std::vector<std::size_t> bands = {};     // that those cover, ascending
  std::size_t guard = 0;                   // as `Split::guard`
  std::optional<Units> units = {};         // without them, a model works on stored values
  bool classes_by_name = false;            // as `Dataset::classes_by_name`; the caller sets it
};

/// For a model that trains on these pixels, with the scene's own `calibration_of` applied, and
/// uses these bands. Both lists ascend.
TrainedOn trained_on(const data::Scene& scene, std::vector<std::uint32_t> pixels, std::size_t guard,
                     std::span<const std::size_t> bands);

/// Tells one scene from another, whatever its name and format, by its shape and one row.
std::string fingerprint_of(const data::Scene& scene);

/// The split under which a loaded model is scored. Labelled pixels that it trained on are
/// `training`: they are found by their place on the ground or, where either scene has none, by
/// their spectra. The mask's other test pixels are `testing`, or without a mask all that lie beyond
/// the guard band. It has no uses if the dataset has no ground truth, and a remark if the training
/// pixels may have been missed.
Split unseen_split(const TrainedOn& model, const Dataset& dataset);

void to_json(nlohmann::json& object, const TrainedOn& model);

/// Fails as the functions of json_fields.hpp do.
void from_json(const nlohmann::json& object, TrainedOn& model);

}  // namespace cagtp::learning
