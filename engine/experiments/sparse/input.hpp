#pragma once

#include <memory>
#include <utility>

#include "engine/experiments/experiment.hpp"
#include "engine/experiments/matrix_preview.hpp"

namespace cagtp::experiments::sparse {

using MatrixPointer = std::shared_ptr<const data::Matrix>;

/// Borrows the matrix of the dataset; null if there is none.
inline MatrixPointer loaded_matrix(const Setup& setup) {
  if (setup.dataset == nullptr) {
    return nullptr;
  }
  const auto& matrix = setup.dataset->matrix;
  return {MatrixPointer{}, matrix ? &*matrix : nullptr};
}

/// Keeps a generated matrix, and sends the picture that a loaded one already has.
inline MatrixPointer shown_matrix(const Setup& setup, data::Matrix generated) {
  send_matrix_preview(generated, setup.sink);
  return std::make_shared<const data::Matrix>(std::move(generated));
}

}  // namespace cagtp::experiments::sparse
