#pragma once

#include <string>

#include "engine/base/output_plan.hpp"
#include "engine/harness/trial_runner.hpp"

namespace cagtp {

/// Adds to `plan` all that saving a result to `path` writes or removes. Throws what that save would
/// for its name, its folder or the files around it, so that a run can fail early.
void plan_output(OutputPlan& plan, const RunConfig& config, const std::string& path);

/// Throws InputError if `path` asks for a format that cannot say where the dataset lies.
void check_output_format(const std::string& path, const Dataset* dataset);

/// Writes a map with the dataset's georeferencing, and the names and colours that the window shows.
void save_map(const std::string& path, data::GroundTruth map, const Dataset* dataset);

}  // namespace cagtp
