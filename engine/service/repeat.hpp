#pragma once

#include "engine/service/commands.hpp"

namespace cagtp::service {

/// If the experiment is the folder of a project's run, puts that run's experiment, files and
/// parameters where the command line has none. Throws InputError.
void fill_in_from_project(RunArguments& arguments, Selection& selection);

}  // namespace cagtp::service
