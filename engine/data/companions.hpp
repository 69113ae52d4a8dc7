#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// The files that go with one that the user names. `declared` are the endings that an experiment
/// adds to that file's whole name.
namespace cagtp::data {

/// The file, and those beside it that are read with it: an ENVI header or its data, GDAL's notes,
/// a world file. Companions that do not exist are left out. An empty path gives none.
std::vector<std::filesystem::path> files_read_for(const std::filesystem::path& path,
                                                  const std::vector<std::string>& declared = {});

/// All that saving under this name may write or remove.
std::vector<std::filesystem::path> files_written_for(const std::filesystem::path& path,
                                                     const std::vector<std::string>& declared = {});

}  // namespace cagtp::data
