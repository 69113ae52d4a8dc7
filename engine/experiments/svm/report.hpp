#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/algorithms/learning/scores.hpp"
#include "engine/datasets/scatter.hpp"
#include "engine/experiments/svm/input.hpp"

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
  Report(const Input& input, std::span<const int> predicted);

  [[nodiscard]] const learning::Scores& scores() const { return scores_; }
  [[nodiscard]] const std::vector<learning::ClassId>& classes() const { return classes_; }

  /// The confusion matrix and the accuracy by class, if anything was scored.
  void send_scores(trace::Sink& sink) const;

  /// Of a scene.
  [[nodiscard]] data::GroundTruth map() const;
  /// Of a table.
  [[nodiscard]] std::string labels_csv() const;

 private:
  const Input& input_;
  std::vector<learning::ClassId> classes_;
  learning::Scores scores_;
};

}  // namespace cagtp::svm
