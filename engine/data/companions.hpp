#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/trace/protocol/catalog.hpp"

/// The files that go with one that the user names. `declared` are the endings that an experiment
/// adds to that file's whole name.
namespace cagtp::data {

/// The file, and those beside it that are read with it by their names: an ENVI header or its data,
/// GDAL's notes, a mask, a world file, the parts of a Shapefile. Companions that do not exist are
/// left out. An empty path gives none.
std::vector<std::filesystem::path> files_read_for(const std::filesystem::path& path,
                                                  const std::vector<std::string>& declared = {});

/// The same, and whatever else GDAL lists for a raster. This opens the file, so it is slower.
std::vector<std::filesystem::path> files_listed_for(const std::filesystem::path& path,
                                                    const std::vector<std::string>& declared = {});

/// Every file that a run with these settings reads.
std::vector<std::filesystem::path> files_read_by(const trace::Settings& settings,
                                                 const trace::ExperimentInfo& experiment);

/// All that saving under this name may write.
std::vector<std::filesystem::path> files_written_for(const std::filesystem::path& path,
                                                     const std::vector<std::string>& declared = {});

}  // namespace cagtp::data
