#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/experiments/svm/input.hpp"
#include "engine/experiments/svm/search.hpp"

namespace cagtp::svm {

struct Validation {
  std::size_t folds = 0;
  std::vector<int> predicted = {};  // for each training row, by the model that did not see it
  std::string problem = {};         // of the first fold whose model fails its check
};

/// Stratified cross-validation of a table's training rows. Each fold fits its own scaling and, with
/// a `grid`, makes its own search, so its rows take no part in any choice.
Validation cross_validate(const Setup& setup, Executor& executor, const Input& input,
                          const Options& options, const std::optional<Grid>& grid);

}  // namespace cagtp::svm
