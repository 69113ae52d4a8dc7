#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/base/output_plan.hpp"

/// What saving a result does to the files around the one that the user names. `declared` are the
/// endings that an experiment adds to that file's whole name.
namespace cagtp::data {

/// The files of an earlier raster of this name that would be read with a new map: overviews, a
/// mask, GDAL's notes, a second header, a world file. Saving removes those that it does not write.
std::vector<std::filesystem::path> stale_sidecars(const std::filesystem::path& path);

/// Adds all that saving under this name writes or removes, and returns it. Throws InputError.
std::vector<std::filesystem::path> plan_save(OutputPlan& plan, const std::filesystem::path& path,
                                             const std::vector<std::string>& declared = {});

}  // namespace cagtp::data
