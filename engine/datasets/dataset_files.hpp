#pragma once

#include "engine/datasets/dataset.hpp"

namespace cagtp {

/// Changes when the file does.
std::string stamp_of(const std::string& path);

/// Whether the input will be read as a table. Throws InputError.
bool means_table(const DatasetFiles& files);

}  // namespace cagtp
