#pragma once

#include "engine/datasets/dataset.hpp"

namespace cagtp {

/// Sends trace::Dataset, the first rows as they were read, and the samples in two dimensions.
void send_table_preview(const Dataset& dataset, trace::Sink& sink);

}  // namespace cagtp
