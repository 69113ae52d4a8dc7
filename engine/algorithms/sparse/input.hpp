#pragma once

#include <memory>
#include <utility>

#include "engine/algorithms/matrix_input.hpp"
#include "engine/datasets/matrix_preview.hpp"

namespace cagtp::sparse {

using MatrixPointer = std::shared_ptr<const data::Matrix>;

/// For a loaded matrix, which its dataset keeps.
inline MatrixPointer borrowed(const data::Matrix* matrix) { return {MatrixPointer{}, matrix}; }

/// Keeps a generated matrix, and sends the picture that a loaded one already has.
inline MatrixPointer shown_matrix(const Setup& setup, data::Matrix generated) {
  send_matrix_preview(generated, setup.sink);
  return std::make_shared<const data::Matrix>(std::move(generated));
}

}  // namespace cagtp::sparse
