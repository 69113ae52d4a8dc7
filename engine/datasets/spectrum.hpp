#pragma once

#include "engine/datasets/dataset.hpp"

namespace cagtp {

/// Rows and columns of a scene, without `bottom` and `right`.
struct Rectangle {
  std::size_t top;
  std::size_t left;
  std::size_t bottom;
  std::size_t right;
};

/// Its mean spectrum, beside that of its commonest class. Bad bands and no-data are NaN.
trace::Plot spectrum_of(const Dataset& dataset, const Rectangle& area);

}  // namespace cagtp
