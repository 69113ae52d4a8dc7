#pragma once

#include "engine/data/matrix.hpp"
#include "engine/trace/events.hpp"

namespace cagtp {

/// Sends trace::Dataset and the sparsity picture. An experiment that generates its matrix calls
/// this once, as it is made; one that was read from a file has been sent already.
void send_matrix_preview(const data::Matrix& matrix, trace::Sink& sink);

}  // namespace cagtp
