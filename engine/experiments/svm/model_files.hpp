#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "engine/algorithms/learning/scaling.hpp"
#include "engine/algorithms/svm/svm.hpp"
#include "engine/datasets/training_record.hpp"

namespace cagtp::svm {

/// A LIBSVM model knows neither how its features were scaled, nor labels that are not integers, nor
/// what it was trained on. So three files may lie beside NAME: NAME.range, as svm-scale writes it,
/// NAME.labels and NAME.training.
struct ModelFiles {
  Model model;
  learning::Scaling scaling = {};         // as wide as the model, or empty
  std::map<int, std::string> names = {};  // by label
  std::optional<learning::TrainingRecord> record = {};
  std::size_t first_index = 1;  // as in `from_text`
  /// Version 0.2 rounded samples to FP32 before it scaled them, and its models expect that.
  bool rounds_first = false;
};

/// Removes a file beside it that an earlier model left and this one does not have.
void write_model_files(const std::string& path, ModelFiles files);

/// `record` is the model's own. `features` and `first_index` are as in `from_text`. Throws
/// InputError.
ModelFiles read_model_files(const std::string& path, std::optional<learning::TrainingRecord> record,
                            std::size_t features, std::size_t first_index, bool with_range);

/// The declaration of a model and its companions.
trace::FileInfo model_file();

}  // namespace cagtp::svm
