#pragma once

#include <string>

#include "engine/harness/trial.hpp"

namespace cagtp {

/// Throws InputError if writing `path` would replace one of the files that `config` reads.
void check_not_an_input(const RunConfig& config, const std::string& path);

/// Throws what saving to `path` would for its name or folder, so that a run can fail early.
void check_output(const RunConfig& config, const std::string& path);

/// Writes a map with the dataset's georeferencing, and the names and colours that the window shows.
void save_map(const std::string& path, data::GroundTruth map, const Dataset* dataset);

}  // namespace cagtp
