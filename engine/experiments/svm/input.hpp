#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/algorithms/learning/unrounded.hpp"
#include "engine/datasets/split.hpp"
#include "engine/experiments/svm/model_files.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::svm {

/// A dataset as the `svm` experiment works on it. Samples are scaled, and as wide as the dataset:
/// a band or column that was left out holds zeros, so a model's features keep their numbers. In
/// every model here, a label is a ClassId.
class Input {
  Dataset tables_;  // if the dataset is a table; a loaded model may rearrange this copy

 public:
  /// Sends what the user should know about it. Throws InputError.
  explicit Input(const Setup& setup);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() = default;

  /// Writes the model with all that is needed to apply it to another dataset.
  void save(const std::string& path, Model model) const;

  /// Whether only cross-validation can say how good the model is: a table with no test rows.
  [[nodiscard]] bool needs_folds() const { return dataset.table && !loaded && scored.empty(); }

  /// The scaling that training on these samples of `source` calls for.
  [[nodiscard]] learning::Scaling scaling_for(learning::Rows rows) const;

  const Dataset& dataset;
  std::optional<Model> loaded;  // then nothing trains
  learning::Unrounded source;   // from which the training samples are taken
  learning::Samples training;
  std::vector<int> labels;               // of `training`
  std::size_t features_in_training = 0;  // before a test file or a left-out band changed the width
  learning::Samples all;                 // to classify: the test table, the table, or the scene
  std::vector<std::uint32_t> scored;     // among `all`
  std::vector<std::uint32_t> trained;    // among `all`: those that the model was trained on
  std::string scored_on;                 // "the test file"
  std::optional<learning::Split> split;  // by ground truth or by test-share
  learning::ClassNames names;

 private:
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] const char* kind() const { return dataset.table ? "rows" : "pixels"; }
  /// Of the samples of `all`, which must not have their values yet, and `features` wide.
  [[nodiscard]] learning::Unrounded view_of_all(const learning::Calibration& calibration,
                                                std::size_t features) const;
  void fill_all(const learning::Unrounded& view);
  /// Splits as the parameters ask, and chooses what is scored.
  void choose_scored(const Parameters& parameters);
  void score_test_side();
  void prepare_training(const Parameters& parameters);

  // These are in loading.cpp.
  void load(const Setup& setup, const std::string& path);
  void follow_model(const learning::TrainingRecord& record);
  void check_bands(const learning::TrainingRecord& record) const;
  void check_width(const ModelFiles& files, const std::string& path);
  void leave_out_seen_rows(const learning::TrainingRecord& record);
  void adopt_classes(ModelFiles& files, const std::string& path);

  learning::Scale scale_ = learning::Scale::none;
  bool shifts_ = false;              // whether the kernel stays the same if all samples are moved
  std::vector<std::size_t> unused_;  // features that the training samples lack
  learning::Scaling scaling_;
  std::size_t first_index_ = 1;  // of a loaded model, with its record
  std::optional<learning::TrainingRecord> record_;
};

}  // namespace cagtp::svm
