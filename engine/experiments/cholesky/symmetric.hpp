#pragma once

#include "engine/data/matrix.hpp"

namespace cagtp::experiments {

/// Both throw InputError, which names the shape or the first pair of entries that differ.
void require_square(const data::Matrix& matrix);

/// Mirrored entries may differ by the rounding of whatever computed them.
void require_symmetric(const data::Matrix& matrix);

}  // namespace cagtp::experiments
