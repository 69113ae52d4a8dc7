#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/datasets/samples.hpp"

namespace cagtp::learning {

/// Counts predictions against labels. Accuracies are fractions, and NaN where nothing was counted.
class Scores {
 public:
  /// A sample without a label is never scored.
  void add(ClassId truth, ClassId predicted);

  [[nodiscard]] std::uint64_t total() const { return total_; }
  [[nodiscard]] std::uint64_t count(ClassId truth, ClassId predicted) const;

  [[nodiscard]] double overall() const;
  /// The mean producer's accuracy of the classes that have samples.
  [[nodiscard]] double average() const;
  /// Cohen's. It is 1 if all samples are of one class and right.
  [[nodiscard]] double kappa() const;
  /// The share of a class's samples that were found, and of its predictions that are right.
  [[nodiscard]] double producers(ClassId id) const;
  [[nodiscard]] double users(ClassId id) const;
  /// Their harmonic mean; 0 for a class that is never right.
  [[nodiscard]] double f1(ClassId id) const;
  /// Over the classes that are labelled or predicted.
  [[nodiscard]] double mean_f1() const;
  /// Those that have samples.
  [[nodiscard]] std::vector<ClassId> tested_classes() const;

  /// `accuracy`, `average_accuracy`, `kappa` and `mean_f1`; none if nothing was scored.
  [[nodiscard]] std::map<std::string, double> metrics() const;

  /// "Confusion matrix". For a scene it says which values the classes have in the pictures.
  [[nodiscard]] trace::HeatMap confusion(const ClassNames& names, const Dataset& dataset) const;
  /// "Accuracy by class", with the three totals in its note.
  [[nodiscard]] trace::Table table(const ClassNames& names) const;
  /// The columns `score,id,class,value`, a figure per row: the totals and `more`, then each
  /// class's, then the cells of the confusion matrix that are not 0.
  [[nodiscard]] std::string csv(const ClassNames& names,
                                const std::map<std::string, double>& more = {}) const;

 private:
  struct Totals {
    std::uint64_t labelled = 0;
    std::uint64_t predicted = 0;
  };

  std::map<std::pair<ClassId, ClassId>, std::uint64_t> cells_;
  std::map<ClassId, Totals> classes_;
  std::uint64_t total_ = 0;
};

/// "97.86%", or a dash for NaN.
std::string percent(double fraction);

}  // namespace cagtp::learning
