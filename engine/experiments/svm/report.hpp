#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/algorithms/learning/scores.hpp"
#include "engine/datasets/scatter.hpp"
#include "engine/experiments/svm/validation.hpp"

namespace cagtp::svm {

/// The gap of each pair of classes, as it was after each piece.
class Convergence {
 public:
  void clear() { curves_.clear(); }
  void note(const std::vector<PairProgress>& pairs);

  /// Of the pairs that took longest. Nothing before the first note.
  [[nodiscard]] std::optional<trace::Plot> plot(const learning::ClassNames& names,
                                                double tolerance) const;

 private:
  struct Curve {
    PairProgress latest;
    std::vector<double> iterations;
    std::vector<double> gaps;
  };
  std::vector<Curve> curves_;
};

/// What is shown and saved of a class for each of the input's samples.
class Report {
 public:
  /// `validation` is null until the input has been cross-validated.
  Report(const Input& input, std::span<const int> predicted, const Validation* validation);

  /// Of samples that the model has not seen, or that are asked to be scored.
  [[nodiscard]] const learning::Scores& scores() const { return scores_; }
  /// `training_accuracy`, if any of the samples trained the model.
  [[nodiscard]] Metrics training_metrics() const;
  /// "97.86% right", or empty.
  [[nodiscard]] std::string caption() const;
  [[nodiscard]] const std::vector<learning::ClassId>& classes() const { return classes_; }

  /// The confusion matrix and the accuracy by class, or else those of the training samples.
  void send_scores(trace::Sink& sink) const;

  /// Of a scene.
  [[nodiscard]] data::GroundTruth map() const;
  /// Of a table.
  [[nodiscard]] std::string labels_csv() const;

 private:
  const Input& input_;
  std::vector<learning::ClassId> classes_;
  learning::Scores scores_;
  learning::Scores training_;
  std::string scored_on_;
};

}  // namespace cagtp::svm
