#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/experiments/classify/baseline.hpp"
#include "engine/experiments/classify/learner.hpp"
#include "engine/experiments/classify/mapper.hpp"

namespace cagtp::experiments::classification {

/// A map against the labels of the test pixels that it covers.
learning::Scores score(const Map& map, const learning::Split& split, const Dataset& dataset);

/// After the majority filter that the parameters ask for, if any.
Map filtered(Map map, const Setup& setup);

inline constexpr auto confidence_ending = ".confidence.tif";

/// What is said and shown of one scene's maps under one split.
class Report {
 public:
  /// The split has no uses if the scene has no labels.
  Report(const Setup& setup, learning::Split split);

  [[nodiscard]] const learning::Split& split() const { return split_; }

  /// With the first map: finds the baseline, and says what was left out or cannot be scored.
  /// Throws InputError if the map is empty.
  void meet(const Map& map, const Model& model);

  /// Adds them to `metrics` from now on.
  void keep_trials(Metrics trials) { trials_ = std::move(trials); }

  [[nodiscard]] Metrics metrics(const Map& map, const Model& model) const;
  [[nodiscard]] data::GroundTruth class_map(const Map& map, const Model& model) const;
  /// As `Instance::save`, for all but the model.
  [[nodiscard]] bool save(const std::string& path, const Map& map, const Model& model) const;

  void send_split(std::uint32_t run, trace::Time time) const;
  void send_pictures(const Map& map, const Model& model, const std::string& caption,
                     std::uint32_t run, trace::Time time) const;
  void send_scores(const Map& map, const Model& model) const;

  /// `tested` has the test accuracy, in percent, by epoch.
  void send_curves(const Learner& learner, const trace::Series& tested) const;

 private:
  [[nodiscard]] learning::ClassNames names(const Model& model) const;
  [[nodiscard]] std::string csv(const Map& map, const Model& model) const;
  [[nodiscard]] trace::Table areas(const Map& map, const Model& model,
                                   const learning::Scores& scores) const;

  Setup setup_;
  learning::Split split_;
  learning::ClassNames names_;
  std::uint64_t training_pixels_;
  bool met_ = false;
  Baseline baseline_;
  Metrics trials_;
};

}  // namespace cagtp::experiments::classification
