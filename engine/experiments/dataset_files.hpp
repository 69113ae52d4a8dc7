#pragma once

#include "engine/experiments/experiment.hpp"

namespace cagtp::experiments {

/// Changes when the file does.
std::string stamp_of(const std::string& path);

/// Whether the input will be read as a table. Throws InputError.
bool means_table(const DatasetFiles& files);

/// The files that `settings` name, as `experiment` reads them. With none, they are read as what
/// they hold.
DatasetFiles files_of(const trace::Settings& settings, const Experiment* experiment);

}  // namespace cagtp::experiments
