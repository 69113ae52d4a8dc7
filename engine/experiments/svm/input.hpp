#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/datasets/split.hpp"
#include "engine/experiments/svm/model_files.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::svm {

/// A dataset as the `svm` experiment works on it. Samples are scaled, and as wide as the dataset:
/// a band that was left out holds zeros, so a model's features keep the bands' numbers. In every
/// model here, a label is a ClassId.
struct Input {
  /// Sends what the user should know about it. Throws InputError.
  explicit Input(const Setup& setup);

  /// Writes the model with the labels and the scaling that the dataset's own file needs.
  void save(const std::string& path, Model model) const;

  const Dataset& dataset;
  std::optional<Model> loaded;  // then nothing trains
  learning::Samples training;
  std::vector<int> labels;               // of `training`
  std::size_t features_in_training = 0;  // before a test file or a left-out band changed the width
  learning::Samples all;                 // to classify: the test table, the table, or the scene
  std::vector<std::uint32_t> scored;     // among `all`
  std::string scored_on;                 // "the test file"
  std::optional<learning::Split> split;  // by ground truth or by test-share
  learning::ClassNames names;
  learning::Scaling scaling;

 private:
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] std::size_t first_index() const;
  void prepare_training(const Setup& setup);
  void load(const Setup& setup, const std::string& path);
  void check_width(const ModelFiles& files, const std::string& path);
  [[nodiscard]] learning::ClassId adopt(int label, const ModelFiles& files);
};

}  // namespace cagtp::svm
