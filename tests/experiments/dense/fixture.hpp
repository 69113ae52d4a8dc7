#pragma once

#include "tests/support/rig.hpp"

namespace cagtp::test {

/// A dataset with every entry of a matrix, given row by row.
inline Dataset dataset_of(std::size_t rows, const std::vector<double>& values) {
  data::Matrix matrix{.name = "given", .rows = rows, .columns = values.size() / rows};
  matrix.values = values;
  for (std::size_t e = 0; e < values.size(); ++e) {
    matrix.column_of.push_back(e % matrix.columns);
  }
  for (std::size_t row = 0; row <= rows; ++row) {
    matrix.row_starts.push_back(row * matrix.columns);
  }
  return {.matrix = matrix};
}

inline const auto dense_devices = testing::Values("cpu:2", "cuda:0", "cuda:0,cuda:0");

/// Keeps one experiment open at a time.
class DenseTest : public OnEachDevice {
 protected:
  TrialRunner& open(const std::string& experiment, const Values& values,
                    std::optional<Dataset> dataset = {}) {
    rig_.reset();
    rig_ = std::make_unique<Rig>(experiment, GetParam(), values, std::move(dataset));
    return rig_->trial;
  }

  std::unique_ptr<Rig> rig_;
};

}  // namespace cagtp::test
