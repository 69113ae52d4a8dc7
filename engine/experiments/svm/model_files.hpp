#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "engine/algorithms/learning/scaling.hpp"
#include "engine/algorithms/svm/svm.hpp"

namespace cagtp::svm {

/// A LIBSVM model knows neither how its features were scaled nor labels that are not integers, so
/// two files may lie beside NAME: NAME.range, as svm-scale writes it, and NAME.labels.
struct ModelFiles {
  Model model;
  learning::Scaling scaling = {};         // as wide as the model, or empty
  std::map<int, std::string> names = {};  // by label
};

/// Removes a file beside it that an earlier model left and this one does not have.
void write_model_files(const std::string& path, const ModelFiles& files, std::size_t first_index);

/// The last two are as in `from_text`. Throws InputError.
ModelFiles read_model_files(const std::string& path, std::size_t features, std::size_t first_index);

/// The declaration of a model and its companions.
trace::FileInfo model_file();

}  // namespace cagtp::svm
